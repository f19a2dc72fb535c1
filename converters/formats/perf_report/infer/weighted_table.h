// One event's table with its numbers turned into weights: the result of the stage infer/. How the
// text was laid out no longer matters here, only what that implies.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "converters/formats/perf_report/infer/style.h"
#include "converters/formats/perf_report/table/printed_table.h"

namespace profconv::perf_report {

// perf prunes branches below 0.5% by default. A function that is pruned in two places can have this
// share of the total without showing in a tree.
inline constexpr double kPrunedShare = 0.01;

// How far rounding can have moved a weight. A smaller difference is not evidence of anything.
struct Tolerance {
  // For the difference of two figures of a row, such as Children less Self.
  double of_two_rows() const { return 2 * row; }
  // For the difference of any two weights.
  double of_difference() const { return 2 * std::max(row, node); }
  // For a node less its children. Three values are allowed for, the node and two children: the
  // errors of more children mostly cancel.
  double of_remainder() const { return 3 * node; }
  // For such a remainder when it is compared with a row.
  double of_remainder_and_row() const { return 3 * std::max(row, node); }

  double row = 0;
  double node = 0;
};

struct WeightedEntry {
  int64_t line = 0;
  NameId symbol = kNoName;
  const RowKeys* keys = nullptr;
  bool folded = false;
  double self = 0;
  double children = 0;  // The same as `self` where the table has no Children column.
  double samples = 0;   // The Samples column.
  Tree tree;
};

// What the weights of branches were made from.
enum class BranchValues { kPercentages, kCounts, kPeriods };

// Refers to the names and keys of the PrintedTable that it was made from.
struct WeightedTable {
  const Names& names;
  int64_t line = 0;
  std::vector<WeightedEntry> entries;
  double total = 0;  // The weight of 100%.
  Tolerance tolerance;
  double unrounded = 0;  // The weight that undoing the rounding of small rows has moved.
  Style style;
  BranchValues branches = BranchValues::kPercentages;

  bool has_symbols = false;
  bool has_children = false;
  bool has_trees = false;
  bool pruned = true;                // Light branches may have been left out.
  bool prunes_whole_chains = false;  // A chain is either printed to its end, or not at all.
  bool omits_trees = false;          // A row without a tree may still have callers.
  bool folds_rows = false;           // A row may hide its tree, however heavy that is.
  bool starts_inside_stack = false;  // The frames before the root of a tree are missing.
  bool is_excerpt = false;           // Rows above the first may be missing.
  bool uneven_counts = false;        // Branches count samples, and the samples differ in period.
};

}  // namespace profconv::perf_report
