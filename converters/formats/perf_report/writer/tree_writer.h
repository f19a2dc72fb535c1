// Draws the callers of one row, in the first layout of tree_line.h.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/io/output.h"
#include "converters/model/name_tree.h"

namespace profconv::perf_report {

struct WeighedStack {
  uint32_t node;
  int64_t weight;
};

// All `stacks` have the same leaf. Branches that weigh less than `least` are left out, and so is a
// tree that would only repeat its row.
void WriteCallers(const NameTree& tree, std::vector<WeighedStack> stacks, int64_t row_weight,
                  double least, Output& out);

}  // namespace profconv::perf_report
