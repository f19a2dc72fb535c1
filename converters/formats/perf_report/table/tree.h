// The call graph under one row.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/formats/perf_report/table/names.h"

namespace profconv::perf_report {

// One frame of a tree. Node 0 stands for the row itself. Nodes are in the order of their lines, so
// a node's first child follows it directly.
struct Node {
  enum Kind : uint8_t {
    kValued,  // Printed with a value.
    kRun,     // Has the same weight as its parent.
    kSole,    // An only child in the interactive view: has its parent's weight less the self time.
  };

  uint32_t parent = 0;
  NameId name = kNoName;
  // In a PrintedTable, as printed. In a WeightedTable, the weight of the node and all below it.
  double value = 0;
  Kind kind = kRun;
  bool folded = false;  // The text hides some or all of the node's children.
};
using Tree = std::vector<Node>;

inline bool IsLeaf(const Tree& tree, size_t node) {
  return node + 1 == tree.size() || tree[node + 1].parent != node;
}

// For a tree in caller order: whether the chain that stops at each node counts as the Self of
// `symbol`. That is so at the symbol, and in code that is inlined into it.
std::vector<bool> EndsInSymbol(const Names& names, NameId symbol, const Tree& tree);

// For each node, its value less its children's: the weight that ends there or was pruned below it.
std::vector<double> Remainders(const Tree& tree);

}  // namespace profconv::perf_report
