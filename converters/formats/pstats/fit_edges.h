// Python's profile module counts the calls from each caller, but does not time them.

#pragma once

#include "converters/common/stacks/call_edges.h"

namespace profconv::pstats {

// Turns the first cost of each edge from a count into a time. The times fit two known sums as far
// as they can: the calls to a function take its inclusive time, and the calls from a function
// take that time less its own.
void FitEdgesToTimes(CallEdges& graph);

}  // namespace profconv::pstats
