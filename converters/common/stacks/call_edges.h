// Estimates stacks for a source that has none: it gives each function's own cost, and the cost of
// the calls from one function to another.
//
// Such a source does not say which caller a function had when it called another. So each function
// is taken to behave alike for all its callers: its own cost is shared among their stacks, in
// proportion to the cost of their calls to it.
//
// Inside a cycle of calls, stacks are fitted to the inclusive costs: see cycle_paths.h. A function
// keeps a bounded number of stacks, and some of its lightest stand in for the others. So the result
// is linear in the size of the graph, and each function's own cost stays exact.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "converters/plugin/reader.h"

namespace profconv {

// Each list of costs has one entry for each of `types`.
struct CallEdges {
  struct Function {
    LocationId frame = 0;  // 0 for a made-up root, which adds no frame to the stacks.
    std::vector<int64_t> self;
    // In the first type, if the source states it. Otherwise it is the cost of the calls to the
    // function.
    std::optional<double> inclusive;
  };
  struct Edge {
    uint32_t caller = 0;  // Both are indexes into `functions`.
    uint32_t callee = 0;
    // Finite, in the unit of `self`, and with all that the callee calls. Where a function costs
    // more than the calls to it, it is a root for the rest. A type for which no call to a function
    // has a cost is shared like the first type.
    std::vector<double> cost;
  };

  std::vector<int> types;  // Sample types of the builder. There is at least one.
  std::vector<Function> functions;
  std::vector<Edge> edges;
  // For a source whose calls may cost less than the function that they call, such as one in which
  // a recursive call has no cost. Then only a function that nothing calls is a root.
  bool callees_are_never_roots = false;
};

// Adds the own cost of each function to `builder`. If there are edges, it marks the types as
// estimated, and says so. For tables, it claims the totals that the source implies.
void AddEstimatedStacks(const CallEdges& graph, LabelSetId labels, ProfileBuilder& builder,
                        const ReadContext& context);

}  // namespace profconv
