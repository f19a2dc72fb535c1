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

// What one or more chunks hold.
struct Findings {
  explicit Findings(const ReadContext& context)
      : builder(context.NewBuilder()), sampling(context.memory) {}

  // Adds those of the next chunk.
  absl::Status Append(Findings&& later);

  ProfileBuilder builder;
  SamplingSettings sampling;
  UnreadEvents unread;
  Diagnostics diagnostics;
};

// Any thread may call it. If the settings of the whole file are `known`, execution samples are
// weighed by their interval.
absl::Status AddEvents(Chunk& chunk, const SamplingSettings* known, MemoryBudget& memory,
                       Findings& findings);

}  // namespace profconv::jfr
