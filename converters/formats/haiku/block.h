// One thread's block in the output of Haiku's `profile`:
//
// clang-format off
//   profiling results for thread "demo" (42):
//     tick interval:  1000 us
//     total ticks:    10 (10000 us)
//     expected ticks: 12 (missed 2)          since 2024, and only if it is not 0
//     unknown ticks:  1 (1000 us,  10.00%)
//     dropped ticks:  0 (0 us,   0.00%)
//     samples/tick:   3.4                    only with -f, which makes hits inclusive
//
//           hits     unknown    image
//     ---------------------------------------------------
//              9           2       17 /boot/home/demo
//
//           hits       in us    in %   image  function
//     ---------------------------------------------------
//              7        7000   70.00      17  work(int, char*)
// clang-format on
//
// Pastes lose the padding and the empty lines, and often the beginning or the end.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"
#include "converters/common/lines/damage.h"
#include "converters/text/line_reader.h"

namespace profconv::haiku {

struct ImageRow {
  int64_t hits = 0;
  int64_t unknown = 0;  // Ticks in the image but in no function. Part of the hits.
  int64_t image = 0;
  std::string name;
};

struct FunctionRow {
  int64_t hits = 0;
  int64_t microseconds = 0;
  double percent = 0;
  int64_t image = 0;
  std::string name;
  int64_t line = 0;
};

struct Block {
  int64_t line = 0;
  std::string thread;  // Empty for the summary of -S, as is the id.
  std::string id;
  std::optional<int64_t> interval;  // In microseconds.
  std::optional<int64_t> total;
  int64_t missed = 0;
  int64_t unknown = 0;  // Ticks in no image. Part of the total.
  int64_t dropped = 0;  // Not part of the total.
  bool inclusive = false;
  std::vector<ImageRow> images;
  std::vector<FunctionRow> functions;
};

bool IsTitle(absl::string_view line);
bool IsTableHeading(absl::string_view line);
// Whether this is one of the two counters that every block has first.
bool IsFirstCounter(absl::string_view line);
std::optional<FunctionRow> ParseFunctionRow(absl::string_view line);

// The title and the counters of the block at the current line. It only peeks.
Block PeekHeader(LineReader& lines);
// Reads from the current line to the end of its block.
Block ReadBlock(LineReader& lines, DamageLog& damage, Diagnostics& diagnostics);

}  // namespace profconv::haiku
