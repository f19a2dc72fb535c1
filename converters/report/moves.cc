#include "converters/report/moves.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "converters/report/call_tree.h"

namespace profconv {
namespace {

constexpr uint32_t kNoPool = UINT32_MAX;
constexpr double kAlike = 1.5;  // The largest ratio of two amounts that may be one.

// Sets losses against gains. What one call of Transfer() has explained is out of play for the next.
class Ledger {
 public:
  using PoolOf = absl::FunctionRef<uint32_t(uint32_t node)>;

  Ledger(std::vector<double> differences, size_t pools)
      : unexplained_(std::move(differences)), moved_(unexplained_.size()), pools_(pools) {}

  // Within each pool, the losses of its givers explain the gains of its takers, in proportion.
  void Transfer(PoolOf giver, PoolOf taker, bool must_be_alike = false) {
    std::vector<double> lost(pools_);
    std::vector<double> gained(pools_);
    for (uint32_t node = 1; node < moved_.size(); ++node) {
      if (const uint32_t pool = giver(node); pool != kNoPool) lost[pool] -= unexplained_[node];
      if (const uint32_t pool = taker(node); pool != kNoPool) gained[pool] += unexplained_[node];
    }
    for (uint32_t node = 1; node < moved_.size(); ++node) {
      const bool gives = giver(node) != kNoPool;
      const uint32_t pool = gives ? giver(node) : taker(node);
      if (pool == kNoPool || gained[pool] <= 0 || lost[pool] <= 0) continue;
      if (must_be_alike &&
          std::max(lost[pool], gained[pool]) > kAlike * std::min(lost[pool], gained[pool]))
        continue;
      const double amount =
          unexplained_[node] * std::min(lost[pool], gained[pool]) / (gives ? lost : gained)[pool];
      moved_[node] += amount;
      unexplained_[node] -= amount;
    }
  }

  std::vector<double> moved() && { return std::move(moved_); }

 private:
  std::vector<double> unexplained_;
  std::vector<double> moved_;
  size_t pools_;
};

// For each node, kNew or kGone if the path to it has a call that only one side makes.
std::vector<Fate> FatesOfPaths(const CallTree& tree, const std::vector<double>& before,
                               const std::vector<double>& after, absl::Span<const Fate> fates) {
  const CallTree::Calls calls = tree.FindCalls();
  const KeyedTree by_call(tree.parents(), calls.ends.size(),
                          [&](uint32_t node) { return calls.of_node[node]; });
  const std::vector<double> old_weights = by_call.Sum(before).total;
  const std::vector<double> new_weights = by_call.Sum(after).total;
  std::vector<Fate> paths(tree.size());
  for (uint32_t node = 1; node < tree.size(); ++node) {
    const uint32_t call = calls.of_node[node];
    const Fate own =
        call != 0 ? PresenceOf(old_weights[call], new_weights[call]) : fates[tree.name(node)];
    const Fate inherited = paths[tree.parent(node)];
    paths[node] = inherited == Fate::kNew || inherited == Fate::kGone ? inherited : own;
  }
  return paths;
}

}  // namespace

Fate PresenceOf(double before, double after) {
  constexpr double kNextToNothing = 0.1;
  if (after > 0 && before <= kNextToNothing * after) return Fate::kNew;
  return before > 0 && after <= kNextToNothing * before ? Fate::kGone : Fate::kSteady;
}

std::vector<double> FindMoves(const CallTree& tree, const std::vector<double>& before,
                              const std::vector<double>& after, absl::Span<const Fate> fates) {
  // Weight moves only between functions that are near each other: they have the same anchor, which
  // is the nearest caller that both sides have.
  std::vector<uint32_t> anchors(tree.size(), fates.size());
  std::vector<double> differences(tree.size());
  for (uint32_t node = 1; node < tree.size(); ++node) {
    differences[node] = after[node] - before[node];
    const uint32_t parent = tree.parent(node);
    if (parent == 0) continue;
    const Fate fate = fates[tree.name(parent)];
    anchors[node] = fate == Fate::kNew || fate == Fate::kGone ? anchors[parent] : tree.name(parent);
  }
  const std::vector<Fate> paths = FatesOfPaths(tree, before, after, fates);
  const auto on_path = [&](Fate fate) {
    return [&, fate](uint32_t node) { return paths[node] == fate ? tree.name(node) : kNoPool; };
  };
  const auto itself = [&](Fate fate) {
    return [&, fate](uint32_t node) {
      return fates[tree.name(node)] == fate ? tree.name(node) : kNoPool;
    };
  };
  const auto below = [&](Fate fate) {
    return [&, fate](uint32_t node) {
      return fates[tree.name(node)] == fate ? anchors[node] : kNoPool;
    };
  };

  Ledger ledger(std::move(differences), fates.size() + 1);
  ledger.Transfer(on_path(Fate::kGone), on_path(Fate::kNew));   // It has other callers now.
  ledger.Transfer(below(Fate::kGone), below(Fate::kNew));       // Renamed, or split.
  ledger.Transfer(below(Fate::kGone), itself(Fate::kGrown));    // Inlined into its caller.
  ledger.Transfer(below(Fate::kShrunk), itself(Fate::kGrown));  // Inlined into one of its callers.
  ledger.Transfer(itself(Fate::kShrunk), below(Fate::kNew));    // A part has become a callee.
  ledger.Transfer(below(Fate::kShrunk), below(Fate::kNew));     // A part has become a sibling.
  // Inlined, where the stacks skip the caller of a function that has no frame of its own.
  ledger.Transfer(below(Fate::kGone), below(Fate::kGrown), /*must_be_alike=*/true);
  return std::move(ledger).moved();
}

}  // namespace profconv
