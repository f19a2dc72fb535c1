// Estimates the stacks inside a cycle of calls, such as a dispatcher and its handlers, or Python's
// import machinery and the modules, so that each function has the inclusive cost that its source
// states.

#pragma once
#include <cstdint>
#include <utility>
#include <vector>

namespace profconv {

struct Cycle {
  struct Member {
    double entering = 0;  // The cost of the calls to it from outside the cycle.
    double leaving = 0;   // Its own cost, and that of its calls to functions outside.
    double inclusive = 0;
    std::vector<std::pair<uint32_t, double>> calls;  // To other members, with their costs.
  };
  // Stands for callers that no calls in the source lead through.
  static constexpr uint32_t kGap = UINT32_MAX;
  struct Path {
    std::vector<uint32_t> members;  // From where the cost enters to where it leaves.
    double weight = 0;
  };

  std::vector<Member> members;  // As much enters as leaves, and something leaves from each.
};

// `steps` bounds the work, and is reduced by what is done. Once it is used up, paths have gaps.
std::vector<Cycle::Path> FindPathsThrough(const Cycle& cycle, int64_t& steps);

}  // namespace profconv
