#include "converters/formats/perf_report/stacks/call_tree.h"

#include <algorithm>

namespace profconv::perf_report {
namespace {

// How far up to look for recursion. The kernel records 127 frames unless it is told otherwise.
constexpr int kRecursionReach = 1024;
// If Self is at least this share of Children, a function has so few callees that light unexplained
// weight at its nodes is its self time.
constexpr double kMostlySelf = 0.9;

}  // namespace

CallTree::Function& CallTree::FunctionOf(LabelSetId thread, NameId name) {
  Function*& function = function_index_[{thread, name}];
  if (function == nullptr) function = &functions_.emplace_back();
  return *function;
}

uint32_t CallTree::Top(LabelSetId thread) {
  const auto [it, added] = children_.try_emplace({0, thread}, nodes_.size());
  if (added) nodes_.push_back({.thread = thread, .function = &FunctionOf(thread, kNoName)});
  return it->second;
}

uint32_t CallTree::Child(uint32_t parent, NameId name) {
  const auto [it, added] = children_.try_emplace({parent, name}, nodes_.size());
  if (!added) return it->second;
  const LabelSetId thread = nodes_[parent].thread;
  Function& function = FunctionOf(thread, name);
  bool outermost = true;
  uint32_t above = function.outermost.empty() ? 0 : parent;
  for (int steps = 0; above != 0 && outermost && steps < kRecursionReach;
       ++steps, above = nodes_[above].parent) {
    outermost = nodes_[above].name != name;
  }
  if (outermost) function.outermost.push_back(it->second);
  Function* host = names_.IsInlined(name) ? nodes_[parent].owner : nullptr;
  nodes_.push_back(
      {parent, name, thread, &function, host != nullptr ? host : &function, outermost});
  return it->second;
}

uint32_t CallTree::FindChild(uint32_t parent, NameId name) const {
  const auto it = children_.find(std::pair(parent, name));
  return it != children_.end() ? it->second : 0;
}

void CallTree::Raise(uint32_t node, double weight) {
  CallNode& raised = nodes_[node];
  raised.weight += weight;
  nodes_[raised.parent].below += weight;
  if (raised.outermost) raised.function->placed += weight;
}

void CallTree::AddPending(uint32_t node, Function& function, const WeightedEntry& entry,
                          double weight) {
  function.pending_self += weight;
  pending_.push_back({node, &function, &entry, weight});
}

bool CallTree::AddStacks(double noise, double prunable, int type, StackSink& sink) {
  // A node whose self time an own chain has given gets no more.
  const auto may_be_own = [&](const CallNode& node) {
    return node.name > kHidden && node.self == 0 && node.unexplained() > noise;
  };
  absl::flat_hash_map<const Function*, double> claims;
  for (const CallNode& node : nodes_) {
    if (may_be_own(node)) claims[node.owner] += node.unexplained();
  }
  bool estimated = false;
  std::vector<StackId> stacks(nodes_.size());
  for (size_t i = 1; i < nodes_.size(); ++i) {
    CallNode& node = nodes_[i];
    if (node.parent != 0) stacks[i] = sink.Push(stacks[node.parent], node.name);
    if (may_be_own(node) && node.owner->has_row) {
      const double share = node.owner->unplaced_self() / claims[node.owner];
      const double own = node.unexplained() * std::min(1.0, share);
      const bool doubtful = node.owner->shows_own_chains && own < prunable &&
                            node.owner->self < kMostlySelf * node.owner->children;
      if (own > noise && !doubtful)
        node.self = node.unexplained() - own <= noise ? node.unexplained() : own;
    } else if (may_be_own(node) && !node.folded) {
      node.self = node.unexplained();
      estimated = true;
    }
    sink.Add(stacks[i], node.thread, type, node.self);
  }
  for (const Pending& pending : pending_) {
    CallNode& node = nodes_[pending.node];
    const double weight = std::min({pending.weight, node.unexplained(),
                                    pending.function->unplaced_self() - claims[pending.function]});
    if (weight <= noise) continue;
    sink.Add(sink.PushRow(sink.PushHidden(stacks[pending.node]), *pending.entry), node.thread, type,
             weight);
    pending.function->placed_self += weight;
    node.below += weight;
  }
  for (size_t i = 1; i < nodes_.size(); ++i) {
    if (nodes_[i].unexplained() > noise)
      sink.Add(sink.PushHidden(stacks[i]), nodes_[i].thread, type, nodes_[i].unexplained());
  }
  return estimated;
}

}  // namespace profconv::perf_report
