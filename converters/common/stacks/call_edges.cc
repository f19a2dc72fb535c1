#include "converters/common/stacks/call_edges.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "converters/common/values/apportion.h"

namespace profconv {
namespace {

// How many shares, one for each stack and type, may be worked out beyond a few for each call.
constexpr size_t kEdgeShareBudget = size_t{4} << 20;
constexpr size_t kFewestStacks = 8;
constexpr size_t kMostStacks = 1024;
constexpr int kDeepestEstimatedStack = 512;

class StackEstimator {
 public:
  StackEstimator(const CallEdges& graph, ProfileBuilder& builder)
      : graph_(graph),
        builder_(builder),
        type_count_(graph.types.size()),
        limit_(std::clamp(kEdgeShareBudget / type_count_ / (graph.edges.size() + 1), kFewestStacks,
                          kMostStacks)),
        nodes_(graph.functions.size()) {
    for (size_t id = 0; id < nodes_.size(); ++id)
      nodes_[id].uncalled.assign(graph.functions[id].self.begin(), graph.functions[id].self.end());
    for (const CallEdges::Edge& call : graph.edges) {
      nodes_[call.caller].out.push_back(&call);
      nodes_[call.callee].in.push_back(&call);
      for (size_t type = 0; type < type_count_; ++type) {
        nodes_[call.caller].uncalled[type] += call.cost[type];
        nodes_[call.callee].uncalled[type] -= call.cost[type];
      }
    }
    for (Node& node : nodes_) {
      if (graph.callees_are_never_roots && !node.in.empty()) node.uncalled.assign(type_count_, 0);
    }
  }

  // Returns whether any weight went under [not shown].
  bool Run(LabelSetId labels) {
    bool hidden = false;
    for (const uint32_t id : CallersFirst()) {
      FindStacks(id);
      const Node& node = nodes_[id];
      std::vector<double> shares(node.stacks.size());
      for (size_t type = 0; type < type_count_; ++type) {
        for (size_t i = 0; i < shares.size(); ++i) shares[i] = node.shares[i * type_count_ + type];
        const std::vector<int64_t> parts = Apportion(graph_.functions[id].self[type], shares);
        for (size_t i = 0; i < parts.size(); ++i) {
          if (parts[i] == 0) continue;
          builder_.Add(builder_.Sample(node.stacks[i].id, labels), graph_.types[type], parts[i]);
          hidden |= node.stacks[i].hidden;
        }
      }
    }
    return hidden;
  }

 private:
  struct Stack {
    StackId id = 0;
    int depth = 0;
    bool hidden = false;
  };
  struct Node {
    std::vector<const CallEdges::Edge*> in, out;
    std::vector<double> uncalled;  // The cost that no call accounts for, where it is a root.
    std::vector<Stack> stacks;     // Empty until FindStacks().
    std::vector<double> shares;    // For each stack and type. A type's add up to 1.
  };
  // A stack from which a function is called.
  struct Caller {
    Stack stack;
    size_t index;       // Into the shares.
    double weight = 0;  // Its largest share.
  };

  // The reverse of the order in which a search from the roots leaves the functions. Only the calls
  // that close a cycle go backwards in it.
  std::vector<uint32_t> CallersFirst() const {
    std::vector<uint32_t> roots(nodes_.size());
    std::iota(roots.begin(), roots.end(), 0);
    std::stable_sort(roots.begin(), roots.end(), [&](uint32_t a, uint32_t b) {
      return nodes_[a].uncalled[0] > nodes_[b].uncalled[0];
    });
    std::vector<uint32_t> order;
    std::vector<bool> seen(nodes_.size());
    std::vector<std::pair<uint32_t, size_t>> path;  // Each function, and its next call.
    const auto enter = [&](uint32_t id) {
      if (!seen[id]) path.emplace_back(id, 0);
      seen[id] = true;
    };
    for (const uint32_t root : roots) {
      for (enter(root); !path.empty();) {
        const auto [id, next] = path.back();
        if (path.back().second++ < nodes_[id].out.size()) {
          enter(nodes_[id].out[next]->callee);
        } else {
          order.push_back(id);
          path.pop_back();
        }
      }
    }
    std::reverse(order.begin(), order.end());
    return order;
  }

  // The first caller is the empty stack.
  void FindCallers(const Node& node) {
    callers_.assign(1, {{}, 0});
    shares_.resize(type_count_);
    for (size_t type = 0; type < type_count_; ++type)
      shares_[type] = std::max(node.uncalled[type], 0.0);
    for (const CallEdges::Edge* call : node.in) {
      const Node& caller = nodes_[call->caller];
      for (size_t i = 0; i < caller.stacks.size(); ++i) {
        callers_.push_back({caller.stacks[i], shares_.size()});
        for (size_t type = 0; type < type_count_; ++type)
          shares_.push_back(caller.shares[i * type_count_ + type] * call->cost[type]);
      }
    }
    for (size_t type = 0; type < type_count_; ++type) {
      double sum = 0;
      for (const Caller& caller : callers_) sum += shares_[caller.index + type];
      for (Caller& caller : callers_) {
        double& share = shares_[caller.index + type];
        // If no call has this cost, reuse the first type's shares. Failing that, the last caller
        // gets all.
        share = sum > 0                       ? share / sum
                : type > 0                    ? shares_[caller.index]
                : &caller == &callers_.back() ? 1
                                              : 0;
        caller.weight = std::max(caller.weight, share);
      }
    }
  }

  void FindStacks(uint32_t id) {
    Node& node = nodes_[id];
    const LocationId frame = graph_.functions[id].frame;
    const auto called_from = [&](StackId caller) {
      return frame == 0 ? caller : builder_.Push(caller, frame);
    };
    FindCallers(node);
    std::stable_sort(callers_.begin(), callers_.end(),
                     [](const Caller& a, const Caller& b) { return a.weight > b.weight; });
    std::vector<double> rest;
    for (const Caller& caller : callers_) {
      if (caller.weight <= 0) break;
      const double* shares = &shares_[caller.index];
      if (node.stacks.size() < limit_ && caller.stack.depth < kDeepestEstimatedStack) {
        node.stacks.push_back(
            {called_from(caller.stack.id), caller.stack.depth + 1, caller.stack.hidden});
        node.shares.insert(node.shares.end(), shares, shares + type_count_);
        continue;
      }
      rest.resize(type_count_);
      for (size_t type = 0; type < type_count_; ++type) rest[type] += shares[type];
    }
    if (rest.empty()) return;
    const StackId hidden = builder_.Push(0, builder_.InternFrame({.name = kNotShown}));
    node.stacks.push_back({called_from(hidden), 2, true});
    node.shares.insert(node.shares.end(), rest.begin(), rest.end());
  }

  const CallEdges& graph_;
  ProfileBuilder& builder_;
  const size_t type_count_;
  const size_t limit_;
  std::vector<Node> nodes_;
  // Of the current function.
  std::vector<Caller> callers_;
  std::vector<double> shares_;
};

}  // namespace

void AddEstimatedStacks(const CallEdges& graph, LabelSetId labels, ProfileBuilder& builder,
                        Diagnostics& diagnostics) {
  if (!graph.edges.empty()) {
    for (const int type : graph.types)
      builder.sample_type(type).set_accuracy(ir::SampleType::ESTIMATED);
    diagnostics.Report(Code::kEstimated,
                       "stacks are estimated from the calls; each function's own cost is exact");
  }
  if (StackEstimator(graph, builder).Run(labels)) {
    diagnostics.Report(Code::kHiddenWeight,
                       "the callers of a function's lightest stacks are [not shown]");
  }
}

}  // namespace profconv
