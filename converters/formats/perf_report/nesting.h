// Finds the parent of each line of a tree.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/formats/perf_report/table.h"
#include "converters/formats/perf_report/tree_line.h"

namespace profconv::perf_report {

// Where a node stood in the text. Place 0 is the row's.
struct Place {
  int64_t line = 0;
  uint32_t column = 0;
  uint32_t bars = 0;
  TreeLine::Kind kind = TreeLine::kFrame;
  bool last = false;
  char marker = 0;
};

struct Nesting {
  size_t good = 0;          // How many nodes have their parent. The rest could not be placed:
  absl::string_view fault;  // for this reason.
  int64_t guessed = 0;      // Nodes that had more than one possible parent.
};

// Each takes nodes that are kValued or else kRun, and sets their parents and kinds.

// The graph layout, by the columns of its branches or, if those are lost, by the bars before them.
Nesting NestByColumns(const std::vector<Place>& places, Tree& tree);
Nesting NestByBars(const std::vector<Place>& places, Tree& tree);

// The interactive view, by its indentation.
Nesting NestByIndent(const std::vector<Place>& places, Tree& tree);

// The same with its indentation lost. What is left to go by: an open row is followed by its child,
// siblings descend, and they fit inside their parent, or inside 100% if they are `fractal`. Node 0
// has the row's value, and each value may be off by `rounding`.
Nesting NestByValues(const std::vector<Place>& places, bool fractal, double rounding, Tree& tree);

}  // namespace profconv::perf_report
