// Estimates stacks from calls. The file does not say which caller a function had when it called
// another, so each is taken to behave alike for all its callers: its cost is shared among their
// stacks in proportion to the cost of their calls to it.
//
// A call that closes a cycle is ignored. A function keeps a bounded number of stacks, and the
// lightest and deepest become one under [not shown]. So the result is linear in the graph, and each
// function's own cost stays exact.

#pragma once

#include <vector>

#include "converters/formats/callgrind/call_graph.h"
#include "converters/model/builder.h"

namespace profconv::callgrind {

// `frames` has the location of each function, and `types` the sample type of each event. Returns
// whether any weight went under [not shown].
bool AddEstimatedStacks(const CallGraph& graph, const std::vector<LocationId>& frames,
                        const std::vector<int>& types, LabelSetId labels, ProfileBuilder& builder);

}  // namespace profconv::callgrind
