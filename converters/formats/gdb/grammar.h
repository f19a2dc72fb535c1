// What one line of a backtrace says. reader.cc has the grammar.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "converters/model/builder.h"

namespace profconv::gdb {

struct Thread {
  std::string name;
  std::string tid;
  bool of_eu_stack = false;
};

std::optional<Thread> ParseThread(absl::string_view line);

// The N of a line that starts with "#N ".
std::optional<int64_t> FrameNumber(absl::string_view line);

struct FrameLine {
  Frame frame;
  bool closed = false;  // The arguments end.
  bool placed = false;  // A file or a binary follows them, so no more can come.
};

// Nothing for a line with no list of arguments, such as a sanitizer's frame.
std::optional<FrameLine> ParseFrame(absl::string_view line);
std::optional<FrameLine> ParseEuStackFrame(absl::string_view line);

// Whether `next` is the rest of a frame that gdb or mail has wrapped.
bool CompletesFrame(absl::string_view so_far, absl::string_view next);

}  // namespace profconv::gdb
