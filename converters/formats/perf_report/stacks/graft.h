// Adds what one row shows of its callees to the call tree.

#pragma once

#include <cstdint>

#include "converters/formats/perf_report/stacks/call_tree.h"
#include "converters/formats/perf_report/stacks/stacks.h"
#include "converters/report/call_tree.h"

namespace profconv::perf_report {

struct Graft {
  double hidden = 0;  // The most weight that a function could have below the row without showing.
  bool estimated = false;  // A branch was a share of a weight that is not known.
};

// A row's tree merges the callees of all calls of its function. So a branch goes under `target`
// only with the weight that cannot belong to another call: to the function's other nodes, or to the
// weight `elsewhere`, which has no node yet.
Graft GraftCallees(const SolverInput& input, const WeightedEntry& entry, uint32_t target,
                   double elsewhere, CallTree& tree);

// A function with many light callers has no node, since perf prunes every chain before it gets
// there. But its row shows its callees, whose own chains stop short. This puts at most `weight` of
// those chains below "[not shown];symbol".
void PlaceInPrunedChains(const WeightedEntry& entry, NameId symbol, double weight,
                         LabelSetId thread, double noise, CallTree& tree);

}  // namespace profconv::perf_report
