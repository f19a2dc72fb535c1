#include "converters/formats/perf_report/stacks/call_tree.h"

#include <algorithm>

#include "absl/types/span.h"
#include "converters/report/call_tree.h"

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
  if (function == nullptr) function = &functions_.emplace_back(Function{.thread = thread});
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
  function.pending.push_back(pending_.size());
  pending_.push_back({node, &function, &entry, weight});
}

double CallTree::CompletePending(Function& function, absl::Span<const NameId> path, double weight,
                                 double noise) {
  double done = 0;
  for (const uint32_t index : function.pending) {
    Pending& pending = pending_[index];
    double amount = std::min({weight - done, pending.weight, nodes_[pending.node].unexplained()});
    for (const NameId name : path.subspan(1, path.size() - 2)) {
      const Function& passed = FunctionOf(function.thread, name);
      if (passed.row != nullptr)
        amount = std::min(amount, passed.children - passed.placed - passed.pending_self);
    }
    // Below a node of the first function, the weight is in that function's Children already.
    for (uint32_t above = pending.node; above != 0 && amount > noise;
         above = nodes_[above].parent) {
      if (nodes_[above].name == path[1]) amount = 0;
    }
    if (amount <= noise) continue;
    uint32_t node = pending.node;
    for (const NameId name : path) Raise(node = Child(node, name), amount);
    nodes_[node].self += amount;
    function.placed_self += amount;
    function.pending_self -= amount;
    pending.weight -= amount;
    done += amount;
  }
  return done;
}

void CallTree::AddPendingStack(Pending& pending, double weight, const std::vector<StackId>& stacks,
                               int type, StackSink& sink) {
  CallNode& node = nodes_[pending.node];
  sink.Add(sink.PushRow(sink.PushHidden(stacks[pending.node]), *pending.entry), node.thread, type,
           weight);
  pending.function->placed_self += weight;
  pending.weight -= weight;
  node.below += weight;
}

void CallTree::PlaceRemainingSelf(double noise, const std::vector<StackId>& stacks, int type,
                                  StackSink& sink) {
  struct Hidden {
    double weight = 0;
    uint32_t heaviest = 0;  // The node that hides most.
  };
  absl::flat_hash_map<LabelSetId, Hidden> by_thread;
  for (uint32_t i = 1; i < nodes_.size(); ++i) {
    if (nodes_[i].unexplained() <= noise) continue;
    Hidden& hidden = by_thread[nodes_[i].thread];
    hidden.weight += nodes_[i].unexplained();
    if (hidden.heaviest == 0 || nodes_[i].unexplained() > nodes_[hidden.heaviest].unexplained())
      hidden.heaviest = i;
  }
  for (Function& function : functions_) {
    Hidden& hidden = by_thread[function.thread];
    if (function.row == nullptr || function.row->symbol == kHidden || hidden.heaviest == 0)
      continue;
    // What all other places together cannot hold must be below the heaviest.
    const double room = nodes_[hidden.heaviest].unexplained();
    const double due = std::min(function.unplaced_self(),
                                function.children - function.placed - function.pending_self);
    const double weight = std::min(room, due - (hidden.weight - room) - guessed_[function.thread]);
    // A row that has no node yet may be lighter than rounding. Other rows lack that much by chance.
    if (weight <= (function.outermost.empty() && function.pending_self == 0 ? 0 : noise)) continue;
    Pending pending{hidden.heaviest, &function, function.row, weight};
    AddPendingStack(pending, weight, stacks, type, sink);
    hidden.weight -= weight;
  }
}

bool CallTree::AddStacks(double noise, double prunable, int type, StackSink& sink) {
  std::vector<StackId> stacks(nodes_.size());
  for (size_t i = 1; i < nodes_.size(); ++i) {
    if (nodes_[i].parent != 0) stacks[i] = sink.Push(stacks[nodes_[i].parent], nodes_[i].name);
  }
  // An own chain that stops short of its row's function was pruned there, or is the skid of a
  // precise event. Unless grafted callees can hold its weight, the weight is not the node's self
  // time.
  for (Pending& pending : pending_) {
    const CallNode& node = nodes_[pending.node];
    const double weight = std::min(
        {pending.weight - node.grafted, node.unexplained(), pending.function->unplaced_self()});
    if (weight > noise) AddPendingStack(pending, weight, stacks, type, sink);
  }

  // A node whose self time an own chain has given gets no more.
  const auto may_be_own = [&](const CallNode& node) {
    return node.name > kHidden && node.self == 0 && node.unexplained() > noise;
  };
  absl::flat_hash_map<const Function*, double> candidates;
  for (const CallNode& node : nodes_) {
    if (may_be_own(node)) candidates[node.owner] += node.unexplained();
  }
  bool estimated = false;
  for (size_t i = 1; i < nodes_.size(); ++i) {
    CallNode& node = nodes_[i];

    if (may_be_own(node) && node.owner->row != nullptr) {
      const double share = node.owner->unplaced_self() / candidates[node.owner];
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
  for (Pending& pending : pending_) {
    const double weight =
        std::min({pending.weight, nodes_[pending.node].unexplained(),
                  pending.function->unplaced_self() - candidates[pending.function]});
    if (weight > noise) AddPendingStack(pending, weight, stacks, type, sink);
  }
  PlaceRemainingSelf(noise, stacks, type, sink);
  for (size_t i = 1; i < nodes_.size(); ++i) {
    if (nodes_[i].unexplained() > noise)
      sink.Add(sink.PushHidden(stacks[i]), nodes_[i].thread, type, nodes_[i].unexplained());
  }
  return estimated;
}

}  // namespace profconv::perf_report
