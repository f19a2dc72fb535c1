// Reads dumps in which each thread has a heading, and then a frame on each line, the leaf first.

#pragma once
#include <optional>
#include <string>

#include "converters/plugin/text_reader.h"

namespace profconv {

struct DumpedThread {
  std::string name, tid, state;
};

struct DumpedFrame {
  Frame frame;
  std::optional<int64_t> number;  // From 0 at the leaf, if the format counts frames.
};

// Each function gets a line without its indentation.
struct DumpGrammar {
  std::optional<DumpedThread> (*heading)(absl::string_view line);
  std::optional<DumpedFrame> (*frame)(absl::string_view line);
  // Whether a line between frames is the format's own, such as a lock or a variable.
  bool (*is_remark)(absl::string_view line) = nullptr;
  bool (*may_start)(absl::string_view line);
  absl::string_view first_bytes;
  bool heading_is_optional = false;  // Frame 0 can start a stack by itself.
};

// Each thread is one sample.
TextReader ThreadDumpReader(const DumpGrammar& grammar);

}  // namespace profconv
