// Adds the events of one chunk to a profile.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "converters/formats/jfr/chunk.h"
#include "converters/formats/jfr/measures.h"
#include "converters/plugin/reader.h"

namespace profconv::jfr {

// The events that have a stack but are not read, counted by the name of their type.
using UnreadEvents = std::map<std::string, int64_t>;

// What the chunks of a file have in common.
struct Findings {
  SamplingSettings sampling;
  UnreadEvents unread;
  // The settings are known from an earlier reading, and execution samples are weighed by them.
  bool weighs_by_interval = false;
};

absl::Status AddEvents(Chunk& chunk, const ReadContext& context, ProfileBuilder& builder,
                       Findings& findings);

}  // namespace profconv::jfr
