// From a profile to bytes.

#pragma once

#include <memory>

#include "absl/status/status.h"
#include "converters/io/sink.h"
#include "converters/plugin/format.h"
#include "converters/plugin/format_table.h"

namespace profconv {

struct WriteOptions {
  OutputFormat format;
  OptionValues format_options;
  // False if the user has chosen the root frames, so that no writer is to add the command.
  bool comm_as_root = true;

  int threads = 1;
  const Host* host = &Host::Empty();
};

// A usage error if the format is binary and the sink is a terminal.
absl::Status CheckTerminal(const OutputFormat& format, const Sink& sink);

// Writes and closes the sink. The profile is first changed in place to suit the writer: events are
// summed, if the writer needs no order.
absl::Status WriteProfile(Profile& profile, const WriteOptions& options, std::unique_ptr<Sink> sink,
                          Diagnostics& diagnostics, const MemoryBudget& memory);

}  // namespace profconv
