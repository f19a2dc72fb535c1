// Finds the parent of each line of a tree.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/formats/perf_report/syntax/tree_line.h"
#include "converters/formats/perf_report/table/printed_table.h"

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
  size_t good = 0;          // How many nodes were given a parent.
  absl::string_view fault;  // Why the other nodes could not be placed.
  int64_t guessed = 0;      // Nodes that had more than one possible parent.
};

// Each function takes nodes of the kinds kValued and kRun, and sets their parents and final kinds.

// The graph layout, by the columns of its branches or, if those are lost, by the bars before them.
Nesting NestByColumns(const std::vector<Place>& places, Tree& tree);
Nesting NestByBars(const std::vector<Place>& places, Tree& tree);

// The interactive view, by its indentation.
Nesting NestByIndent(const std::vector<Place>& places, Tree& tree);

// The interactive view with its indentation lost. Three rules remain: an open row is followed by
// its child, siblings descend, and siblings fit inside their parent (inside 100% if `fractal`).
// Node 0 has the row's value, and each value may be off by `rounding`.
Nesting NestByValues(const std::vector<Place>& places, bool fractal, double rounding, Tree& tree);

}  // namespace profconv::perf_report
