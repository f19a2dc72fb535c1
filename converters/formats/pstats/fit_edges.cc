#include "converters/formats/pstats/fit_edges.h"

#include <algorithm>
#include <vector>

namespace profconv::pstats {
namespace {

// Each round brings the two sums closer.
constexpr int kFittingRounds = 50;

// Scales the edges that share their `end`, so that they add up to what `sums` has for that
// function.
void ScaleEdges(uint32_t CallEdges::Edge::*end, const std::vector<double>& sums, CallEdges& graph) {
  std::vector<double> found(sums.size());
  for (const CallEdges::Edge& edge : graph.edges) found[edge.*end] += edge.cost[0];
  for (CallEdges::Edge& edge : graph.edges) {
    if (edge.cost[0] > 0 && sums[edge.*end] > 0)
      edge.cost[0] = edge.cost[0] / found[edge.*end] * sums[edge.*end];
  }
}

}  // namespace

void FitEdgesToTimes(CallEdges& graph) {
  // A function's calls to itself are in neither sum.
  std::erase_if(graph.edges,
                [](const CallEdges::Edge& edge) { return edge.caller == edge.callee; });
  std::vector<double> cumulative, in_callees;
  for (const CallEdges::Function& function : graph.functions) {
    cumulative.push_back(function.inclusive.value_or(0));
    in_callees.push_back(cumulative.back() - static_cast<double>(function.self[0]));
  }
  for (int round = 0; round < kFittingRounds; ++round) {
    ScaleEdges(&CallEdges::Edge::caller, in_callees, graph);
    ScaleEdges(&CallEdges::Edge::callee, cumulative, graph);
  }
}

}  // namespace profconv::pstats
