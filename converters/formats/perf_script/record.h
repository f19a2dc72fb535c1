// Finds one record of `perf script` in lines that may have been indented anew, wrapped or cut.

#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "converters/formats/perf_script/grammar.h"
#include "converters/text/line_reader.h"

namespace profconv::perf_script {

// A line as a frame of a call chain. Without its indentation, a head or prose can look like one.
std::optional<FrameLine> AsChainFrame(absl::string_view line);

struct Record {
  // Fills this from the current line on, without advancing. Views last as long as those lines.
  void Scan(LineReader& lines);

  bool has_head = false;
  Head head;
  std::vector<FrameLine> frames;  // Leaf first.
  size_t line_count = 0;
  // What is wrong with it, and on which of its lines.
  absl::string_view damage;
  size_t damaged_line = 0;

 private:
  void ScanHead(LineReader& lines);
  void ScanFrames(LineReader& lines);
  void ScanRemains(LineReader& lines);
  void Damage(absl::string_view what, size_t line);

  std::deque<std::string> joined_;  // Lines that mail had wrapped.
};

}  // namespace profconv::perf_script
