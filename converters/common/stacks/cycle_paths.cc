#include "converters/common/stacks/cycle_paths.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"

namespace profconv {
namespace {

constexpr size_t kLongestPath = 400;

// Paths grow from the inside out. Each starts as the member where its cost leaves. Then each
// member, from the lightest to the heaviest, becomes the caller of the nearest paths until it has
// its inclusive cost. Last, each path is joined to a member where cost enters.
class PathFinder {
 public:
  PathFinder(const Cycle& cycle, int64_t& steps)
      : members_(cycle.members),
        steps_(steps),
        by_head_(members_.size()),
        lacking_(members_.size()) {
    for (uint32_t id = 0; id < members_.size(); ++id) {
      by_head_[id].push_back({{id}, members_[id].leaving});
      lacking_[id] = members_[id].inclusive - members_[id].leaving;
      negligible_ += members_[id].leaving * 1e-7;
    }
  }

  std::vector<Cycle::Path> Run() && {
    for (const uint32_t id : SortedBy(&Cycle::Member::inclusive)) {
      const auto cover = [&](const Route& route, double most) {
        return Extend(route, most, /*enters=*/false);
      };
      for (const auto& [callee, cost] : members_[id].calls)
        cover({callee, id}, std::min(cost, lacking_[id]));
      Gather(id, lacking_[id], cover);
    }
    for (const uint32_t id : SortedBy(&Cycle::Member::entering)) {
      Gather(id, members_[id].entering,
             [&](const Route& route, double most) { return Extend(route, most, /*enters=*/true); });
    }
    // What rounding or the bound on the work has left over.
    const uint32_t main_entry = SortedBy(&Cycle::Member::entering).back();
    for (std::vector<Cycle::Path>& paths : by_head_) {
      for (Cycle::Path& path : paths) {
        if (path.members.back() != main_entry)
          path.members.insert(path.members.end(), {Cycle::kGap, main_entry});
        if (path.weight > 0) done_.push_back(std::move(path));
      }
    }
    for (Cycle::Path& path : done_) absl::c_reverse(path.members);
    return std::move(done_);
  }

 private:
  using Route = std::vector<uint32_t>;  // From the head of some paths out to their new caller.

  std::vector<uint32_t> SortedBy(double Cycle::Member::*cost) const {
    std::vector<uint32_t> ids(members_.size());
    std::iota(ids.begin(), ids.end(), 0);
    absl::c_stable_sort(
        ids, [&](uint32_t a, uint32_t b) { return members_[a].*cost < members_[b].*cost; });
    return ids;
  }

  // Offers `take` the routes from `caller` to all members, the nearest first, until it has taken
  // `wanted`.
  void Gather(uint32_t caller, double wanted,
              absl::FunctionRef<double(const Route&, double)> take) {
    constexpr int64_t kDetour = 1000;  // Through a member that has no inclusive cost to spare.
    using Visit = std::tuple<int64_t, uint32_t, uint32_t>;
    std::priority_queue<Visit, std::vector<Visit>, std::greater<>> queue;
    absl::flat_hash_map<uint32_t, uint32_t> called_by;
    std::vector<uint32_t> reached;
    for (queue.emplace(0, caller, caller);
         !queue.empty() && wanted > negligible_ && --steps_ > 0;) {
      const auto [distance, id, from] = queue.top();
      queue.pop();
      if (!called_by.emplace(id, from).second) continue;
      reached.push_back(id);
      Route route{id};
      while (route.back() != caller) route.push_back(called_by[route.back()]);
      wanted -= take(route, wanted);
      const int64_t step =
          id == caller || members_[id].inclusive >= members_[caller].inclusive ? 1 : kDetour;
      for (const auto& call : members_[id].calls) queue.emplace(distance + step, call.first, id);
    }
    for (size_t i = 1; i < reached.size() && wanted > negligible_; ++i)
      wanted -= take({reached[i], Cycle::kGap, caller}, wanted);
  }

  // Puts the route around at most `most` of the paths at its start, as far as no member on it then
  // exceeds its inclusive cost. Returns the weight that it has taken.
  double Extend(const Route& route, double most, bool enters) {
    if (!enters && route.size() == 1) return 0;
    std::vector<Cycle::Path>& paths = by_head_[route.front()];
    double taken = 0;
    for (size_t i = paths.size(); i-- > 0 && most - taken > negligible_ && steps_ > 0;) {
      Cycle::Path& path = paths[i];
      steps_ -= std::ssize(path.members) * std::ssize(route) / 16 + 1;
      const auto is_new = [&](uint32_t id) {
        return id != Cycle::kGap && !absl::c_linear_search(path.members, id);
      };
      if (!enters && (!is_new(route.back()) || path.members.size() + route.size() > kLongestPath))
        continue;
      std::vector<uint32_t> gaining;
      std::copy_if(route.begin() + 1, route.end(), std::back_inserter(gaining), is_new);
      double amount = std::min(path.weight, most - taken);
      for (const uint32_t id : gaining) amount = std::min(amount, lacking_[id]);
      if (amount < std::min(negligible_, path.weight) || amount <= 0) continue;
      for (const uint32_t id : gaining) lacking_[id] -= amount;
      taken += amount;
      Cycle::Path longer{path.members, amount};
      longer.members.insert(longer.members.end(), route.begin() + 1, route.end());
      steps_ -= std::ssize(longer.members);
      if ((path.weight -= amount) <= 0) paths.erase(paths.begin() + static_cast<ptrdiff_t>(i));
      (enters ? done_ : by_head_[route.back()]).push_back(std::move(longer));
    }
    return taken;
  }

  const std::vector<Cycle::Member>& members_;
  int64_t& steps_;
  std::vector<std::vector<Cycle::Path>>
      by_head_;                  // Until the end, a path lists its members from the inside.
  std::vector<double> lacking_;  // Of each member's inclusive cost.
  std::vector<Cycle::Path> done_;
  double negligible_ = 0;
};

}  // namespace

std::vector<Cycle::Path> FindPathsThrough(const Cycle& cycle, int64_t& steps) {
  return PathFinder(cycle, steps).Run();
}

}  // namespace profconv
