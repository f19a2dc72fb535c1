// From a profile to bytes.

#pragma once

#include <memory>

#include "absl/status/status.h"
#include "converters/io/sink.h"
#include "converters/plugin/format.h"
#include "converters/plugin/format_table.h"

namespace profconv {

// A usage error if the encoding is binary and the sink is a terminal.
absl::Status CheckTerminal(const OutputFormat& encoding, const Sink& sink);

// Writes and closes the sink. The profile is first changed in place to suit the writer: events are
// summed, if it needs no order.
absl::Status WriteProfile(Profile& profile, const OutputFormat& encoding,
                          const WriteContext& context, std::unique_ptr<Sink> sink);

}  // namespace profconv
