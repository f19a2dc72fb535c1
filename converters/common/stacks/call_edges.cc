#include "converters/common/stacks/call_edges.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "converters/common/stacks/cycle_paths.h"
#include "converters/common/values/apportion.h"

namespace profconv {
namespace {

// How many shares, one for each stack and type, may be worked out beyond a few for each call.
constexpr size_t kEdgeShareBudget = size_t{8} << 20;
constexpr size_t kFewestStacks = 8;
constexpr size_t kMostStacks = 4096;
// No stack needs to stand for less of the whole cost.
constexpr double kFinestShare = 1e-5;
constexpr int kDeepestEstimatedStack = 512;
constexpr int64_t kStepsInCycles = 50'000'000;

class StackEstimator {
 public:
  StackEstimator(const CallEdges& graph, ProfileBuilder& builder)
      : graph_(graph),
        builder_(builder),
        type_count_(graph.types.size()),
        limit_(std::clamp(kEdgeShareBudget / type_count_ / (graph.edges.size() + 1), kFewestStacks,
                          kMostStacks)),
        nodes_(graph.functions.size()) {
    for (size_t id = 0; id < nodes_.size(); ++id) {
      nodes_[id].uncalled.assign(graph.functions[id].self.begin(), graph.functions[id].self.end());
      whole_ += std::abs(nodes_[id].uncalled[0]);
    }
    for (const CallEdges::Edge& call : graph.edges) {
      if (call.caller == call.callee) continue;
      nodes_[call.caller].out.push_back(&call);
      nodes_[call.callee].in.push_back(&call);
      for (size_t type = 0; type < type_count_; ++type) {
        nodes_[call.caller].uncalled[type] += call.cost[type];
        nodes_[call.callee].uncalled[type] -= call.cost[type];
      }
    }
  }

  // Returns whether any weight went under [not shown].
  bool Run(LabelSetId labels) {
    for (const std::vector<uint32_t>& ids : ComponentsCallersFirst()) {
      if (ids.size() > 1) {
        for (const uint32_t id : ids) nodes_[id].is_in_cycle = true;
        FindStacksInCycle(ids);
        continue;
      }
      Node& node = nodes_[ids[0]];
      if (graph_.callees_are_never_roots && !node.in.empty()) node.uncalled.assign(type_count_, 0);
      node.stacks = CallersOf(node);
      for (Stack& stack : node.stacks) Push(graph_.functions[ids[0]].frame, stack);
    }
    bool hidden = false;
    for (size_t id = 0; id < nodes_.size(); ++id) {
      const std::vector<Stack>& stacks = nodes_[id].stacks;
      std::vector<double> shares(stacks.size());
      for (size_t type = 0; type < type_count_; ++type) {
        for (size_t i = 0; i < shares.size(); ++i) shares[i] = stacks[i].shares[type];
        const std::vector<int64_t> parts = Apportion(graph_.functions[id].self[type], shares);
        for (size_t i = 0; i < parts.size(); ++i) {
          if (parts[i] == 0) continue;
          builder_.Add(builder_.Sample(stacks[i].id, labels), graph_.types[type], parts[i]);
          hidden |= stacks[i].hidden;
        }
      }
    }
    return hidden;
  }

  // After Run(). In a cycle the calls count some cost several times, so there only a total that the
  // source states is claimed.
  void ClaimTotals(Claims& claims) const {
    for (size_t id = 0; id < nodes_.size(); ++id) {
      const CallEdges::Function& function = graph_.functions[id];
      std::optional<double> total = function.inclusive;
      if (!total.has_value() && !nodes_[id].is_in_cycle && !graph_.callees_are_never_roots) {
        total = static_cast<double>(function.self[0]);
        for (const CallEdges::Edge* call : nodes_[id].out) *total += call->cost[0];
      }
      if (!total.has_value() || function.frame == 0) continue;
      claims.push_back({.of = Claim::Of::kShownTotal,
                        .type = std::string(builder_.profile().type_name(graph_.types[0])),
                        .value = *total,
                        .frame = function.frame});
    }
  }

 private:
  using Shares = absl::InlinedVector<double, 2>;  // One for each type.

  struct Stack {
    StackId id = 0;
    int depth = 0;
    bool hidden = false;
    Shares shares;  // Over the stacks of a function, those of a type add up to 1.
  };

  struct Node {
    std::vector<const CallEdges::Edge*> in, out;
    std::vector<double> uncalled;  // The cost that no call accounts for, where it is a root.
    uint32_t component = 0;        // From 1.
    bool is_in_cycle = false;
    std::vector<Stack> stacks;
  };

  // The sets of functions that all reach each other, by Kosaraju's method.
  std::vector<std::vector<uint32_t>> ComponentsCallersFirst() {
    std::vector<uint32_t> finished;
    std::vector<bool> seen(nodes_.size());
    std::vector<std::pair<uint32_t, size_t>> path;  // Each function, and its next call.
    const auto enter = [&](uint32_t id) {
      if (!seen[id]) path.emplace_back(id, 0);
      seen[id] = true;
    };
    for (uint32_t root = 0; root < nodes_.size(); ++root) {
      for (enter(root); !path.empty();) {
        const auto [id, next] = path.back();
        if (path.back().second++ < nodes_[id].out.size()) {
          enter(nodes_[id].out[next]->callee);
        } else {
          finished.push_back(id);
          path.pop_back();
        }
      }
    }
    std::vector<std::vector<uint32_t>> components;
    for (auto first = finished.rbegin(); first != finished.rend(); ++first) {
      if (nodes_[*first].component != 0) continue;
      std::vector<uint32_t>& ids = components.emplace_back(1, *first);
      nodes_[*first].component = components.size();
      for (size_t i = 0; i < ids.size(); ++i) {
        for (const CallEdges::Edge* call : nodes_[ids[i]].in) {
          if (nodes_[call->caller].component != 0) continue;
          nodes_[call->caller].component = components.size();
          ids.push_back(call->caller);
        }
      }
    }
    return components;
  }

  void Push(LocationId frame, Stack& stack) {
    if (frame == 0) return;
    if (stack.depth >= kDeepestEstimatedStack)
      stack = {builder_.Push(0, NotShown()), 1, true, stack.shares};
    stack.id = builder_.Push(stack.id, frame);
    ++stack.depth;
  }

  LocationId NotShown() { return builder_.InternFrame({.name = kNotShown}); }

  // The stacks from which a function is called, from outside its cycle. The empty one is among them
  // if it is a root.
  std::vector<Stack> CallersOf(const Node& node) const {
    std::vector<Stack> callers(1);
    for (const double cost : node.uncalled) callers[0].shares.push_back(std::max(cost, 0.0));
    for (const CallEdges::Edge* call : node.in) {
      if (nodes_[call->caller].component == node.component) continue;
      for (const Stack& stack : nodes_[call->caller].stacks) {
        Shares& shares = callers.emplace_back(stack).shares;
        for (size_t type = 0; type < type_count_; ++type)
          shares[type] *= std::max(call->cost[type], 0.0);
      }
    }
    Thin(callers, ShareOfWhole(Normalize(callers)));
    return callers;
  }

  double ShareOfWhole(double cost) const { return whole_ > 0 ? cost / whole_ : 1; }

  // Returns the sum that the first type had.
  double Normalize(std::vector<Stack>& stacks) const {
    Shares sums(type_count_);
    for (const Stack& stack : stacks)
      absl::c_transform(sums, stack.shares, sums.begin(), std::plus<>());
    for (Stack& stack : stacks) {
      for (size_t type = 0; type < type_count_; ++type) {
        // If no call has this cost, reuse the first type's shares. Failing that, the last caller
        // gets all.
        double& share = stack.shares[type];
        share = sums[type] > 0             ? share / sums[type]
                : type > 0                 ? stack.shares[0]
                : &stack == &stacks.back() ? 1
                                           : 0;
      }
    }
    return sums[0];
  }

  // Joins neighbours that are too light into one of them. The one in the middle of their weight is
  // chosen, so that on average each caller keeps its cost.
  void Thin(std::vector<Stack>& stacks, double share_of_whole) const {
    const auto weight_of = [](const Stack& stack) { return *absl::c_max_element(stack.shares); };
    std::erase_if(stacks, [&](const Stack& stack) { return weight_of(stack) <= 0; });
    const double wanted = std::clamp<double>(share_of_whole / kFinestShare, kFewestStacks,
                                             static_cast<double>(limit_));
    if (static_cast<double>(stacks.size()) <= wanted) return;
    double sum = 0;
    for (const Stack& stack : stacks) sum += weight_of(stack);
    const double lightest = sum / wanted;
    const auto light = absl::c_stable_partition(
        stacks, [&](const Stack& stack) { return weight_of(stack) >= lightest; });
    auto kept = light;
    for (auto first = light; first != stacks.end();) {
      Stack joined{.shares = Shares(type_count_)};
      auto middle = first;
      for (double weight = 0; first != stacks.end() && weight < lightest;
           weight += weight_of(*first++)) {
        if (weight < lightest / 2) middle = first;
        absl::c_transform(joined.shares, first->shares, joined.shares.begin(), std::plus<>());
      }
      *kept++ = {middle->id, middle->depth, middle->hidden, std::move(joined.shares)};
    }
    stacks.erase(kept, stacks.end());
  }

  // In the first type. It also settles which member is a root, and for how much.
  Cycle CycleOf(const std::vector<uint32_t>& ids) {
    absl::flat_hash_map<uint32_t, uint32_t> places;
    for (const uint32_t id : ids) places.emplace(id, places.size());
    Cycle cycle{std::vector<Cycle::Member>(ids.size())};
    double entering = 0;
    double leaving = 0;
    for (size_t i = 0; i < ids.size(); ++i) {
      Cycle::Member& member = cycle.members[i];
      // A member that costs nothing in this type needs a stack too.
      member.leaving = std::max(static_cast<double>(graph_.functions[ids[i]].self[0]), 1e-3);
      for (const CallEdges::Edge* call : nodes_[ids[i]].out) {
        if (places.contains(call->callee))
          member.calls.emplace_back(places[call->callee], call->cost[0]);
        member.leaving += places.contains(call->callee) ? 0 : std::max(call->cost[0], 0.0);
      }
      for (const CallEdges::Edge* call : nodes_[ids[i]].in) {
        member.inclusive += std::max(call->cost[0], 0.0);
        member.entering += places.contains(call->caller) ? 0 : std::max(call->cost[0], 0.0);
      }
      member.inclusive = graph_.functions[ids[i]].inclusive.value_or(
          member.inclusive + std::max(nodes_[ids[i]].uncalled[0], 0.0));
      entering += member.entering;
      leaving += member.leaving;
    }
    // The root is the heaviest member, and of those the one that is least accounted for.
    const auto rank = [&](size_t i) {
      return std::pair(std::min(cycle.members[i].inclusive, 0.99 * leaving),
                       nodes_[ids[i]].uncalled[0]);
    };
    size_t root = 0;
    for (size_t i = 1; i < ids.size(); ++i) root = rank(i) > rank(root) ? i : root;
    const bool is_called =
        entering > 0 && (graph_.callees_are_never_roots || entering > 0.99 * leaving);
    for (const uint32_t id : ids) nodes_[id].uncalled.assign(type_count_, 0);
    if (!is_called)
      cycle.members[root].entering += nodes_[ids[root]].uncalled[0] = leaving - entering;
    for (Cycle::Member& member : cycle.members) {
      if (is_called) member.entering *= leaving / entering;
      member.inclusive =
          std::min(std::max({member.inclusive, member.entering, member.leaving}), leaving);
    }
    return cycle;
  }

  void FindStacksInCycle(const std::vector<uint32_t>& ids) {
    const Cycle cycle = CycleOf(ids);
    absl::flat_hash_map<uint32_t, std::vector<Stack>> callers;
    for (const Cycle::Path& path : FindPathsThrough(cycle, steps_)) {
      const auto [entry, added] = callers.try_emplace(path.members.front());
      if (added) entry->second = CallersOf(nodes_[ids[entry->first]]);
      std::vector<Stack> stacks = entry->second;
      steps_ -= std::ssize(stacks);
      Thin(stacks, steps_ > 0 ? ShareOfWhole(path.weight) / 16 : 0);
      for (Stack& stack : stacks) {
        for (double& share : stack.shares) share *= path.weight;
        for (const uint32_t member : path.members) {
          stack.hidden |= member == Cycle::kGap;
          Push(member == Cycle::kGap ? NotShown() : graph_.functions[ids[member]].frame, stack);
        }
        nodes_[ids[path.members.back()]].stacks.push_back(std::move(stack));
      }
    }
    for (const uint32_t id : ids)
      Thin(nodes_[id].stacks, ShareOfWhole(Normalize(nodes_[id].stacks)));
  }

  const CallEdges& graph_;
  ProfileBuilder& builder_;
  const size_t type_count_;
  const size_t limit_;
  std::vector<Node> nodes_;
  double whole_ = 0;
  int64_t steps_ = kStepsInCycles;
};

}  // namespace

void AddEstimatedStacks(const CallEdges& graph, LabelSetId labels, ProfileBuilder& builder,
                        const ReadContext& context) {
  Diagnostics& diagnostics = context.diagnostics;
  if (!graph.edges.empty()) {
    for (const int type : graph.types)
      builder.sample_type(type).set_accuracy(ir::SampleType::ESTIMATED);
    diagnostics.Report(Code::kEstimated,
                       "stacks are estimated from the calls; each function's own cost is exact");
  }
  StackEstimator estimator(graph, builder);
  if (estimator.Run(labels)) {
    diagnostics.Report(
        Code::kHiddenWeight,
        "the callers of a function's deepest or least certain stacks are [not shown]");
  }
  if (context.detail.stated_totals) estimator.ClaimTotals(context.claims);
}

}  // namespace profconv
