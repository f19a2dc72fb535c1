// A line under a row: part of its call graph, in one of four layouts.
//
// clang-format off
//   graph or fractal        interactive             flat          folded
//   |                       - main                  9.26%         9.26% main;a;mid
//   ---main                    - 9.26% a                 main
//      |--9.26%--a                  mid                  a
//      |          mid          + 4.32% b                 mid
//       --4.32%--b
// clang-format on
//
// Values are percentages, counts or periods. Before 4.5 a blank follows the dashes.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace profconv::perf_report {

struct Value {
  double number = 0;
  bool percent = false;
};

// If the first word is a value, removes and returns it.
std::optional<Value> TakeValue(absl::string_view& text);

struct TreeLine {
  enum Kind : uint8_t {
    kSpacer,  // Nothing but bars.
    kRoot,    // ---name
    kBranch,  // |--value--name
    kFrame,   // A name. In the interactive view, it may have a marker and a value.
  };

  Kind kind = kSpacer;
  uint32_t column = 0;    // Of the dashes, or else of the value or the name.
  uint32_t bars = 0;      // Not counting a branch's own.
  bool squeezed = false;  // Bars stand closer than perf puts them.
  bool last = false;      // A branch with no bar of its own: no sibling follows.
  char marker = 0;
  std::optional<Value> value;
  absl::string_view name;
};

// Parses a line of the graph or fractal layout. Text with no dashes is a kFrame.
TreeLine ParseGraphLine(absl::string_view line);
TreeLine ParseInteractiveLine(absl::string_view line);

// Removes the scroll bar at the end of a line of the interactive view. `clipped` tells whether the
// text ran into it.
absl::string_view WithoutScrollBar(absl::string_view line, bool& clipped);

// In some terminals the bar's column gets a stray character instead, far to the right of the name.
absl::string_view WithoutStrayCharacter(absl::string_view line);

// Whether a line marks where the author of a paste left lines out: "...", "[...]", "<snip>".
bool IsEllipsis(absl::string_view line);

// Removes what --branch-history appends to a frame: " (cycles:3)", " (predicted:50.0% iter:2)".
absl::string_view WithoutBranchCounts(absl::string_view name);

// Whether a name ends as -g address makes it: "work t.c:7", "work +16" or "work t[11b6]".
bool HasSource(absl::string_view name);

// Whether text looks like a function's name rather than prose. For lines with no bar or marker.
bool IsFrameLike(absl::string_view name);

}  // namespace profconv::perf_report
