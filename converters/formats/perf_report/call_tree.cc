#include "converters/formats/perf_report/call_tree.h"

#include <algorithm>

namespace profconv::perf_report {
namespace {

// How far up to look for recursion. The kernel records 127 frames unless it is told otherwise.
constexpr int kRecursionReach = 1024;

}  // namespace

CallTree::Function& CallTree::FunctionOf(LabelSetId thread, NameId name) {
  Function*& function = function_index_[{thread, name}];
  if (function == nullptr) function = &functions_.emplace_back();
  return *function;
}

uint32_t CallTree::Top(LabelSetId thread) {
  const auto [it, added] = children_.try_emplace({0, thread}, boxes_.size());
  if (added) boxes_.push_back({.thread = thread, .function = &FunctionOf(thread, kNoName)});
  return it->second;
}

uint32_t CallTree::Child(uint32_t parent, NameId name) {
  const auto [it, added] = children_.try_emplace({parent, name}, boxes_.size());
  if (!added) return it->second;
  const LabelSetId thread = boxes_[parent].thread;
  Function& function = FunctionOf(thread, name);
  bool outermost = true;
  uint32_t above = function.outermost.empty() ? 0 : parent;
  for (int steps = 0; above != 0 && outermost && steps < kRecursionReach;
       ++steps, above = boxes_[above].parent) {
    outermost = boxes_[above].name != name;
  }
  if (outermost) function.outermost.push_back(it->second);
  Function* host = names_.IsInlined(name) ? boxes_[parent].owner : nullptr;
  boxes_.push_back(
      {parent, name, thread, &function, host != nullptr ? host : &function, outermost});
  return it->second;
}

uint32_t CallTree::FindChild(uint32_t parent, NameId name) const {
  const auto it = children_.find(std::pair(parent, name));
  return it != children_.end() ? it->second : 0;
}

void CallTree::Raise(uint32_t box, double weight) {
  Box& raised = boxes_[box];
  raised.weight += weight;
  boxes_[raised.parent].below += weight;
  if (raised.outermost) raised.function->placed += weight;
}

void CallTree::AddPending(uint32_t box, Function& function, const Entry& entry, double weight) {
  function.pending_self += weight;
  pending_.push_back({box, &function, &entry, weight});
}

bool CallTree::AddStacks(double noise, double prunable, int type, Ledger& ledger) {
  // A box whose own weight is known has no more of it.
  const auto may_be_own = [&](const Box& box) {
    return box.name > kHidden && box.self == 0 && box.unexplained() > noise;
  };
  absl::flat_hash_map<const Function*, double> claims;
  for (const Box& box : boxes_) {
    if (may_be_own(box)) claims[box.owner] += box.unexplained();
  }
  bool estimated = false;
  std::vector<StackId> stacks(boxes_.size());
  for (size_t i = 1; i < boxes_.size(); ++i) {
    Box& box = boxes_[i];
    if (box.parent != 0) stacks[i] = ledger.Push(stacks[box.parent], box.name);
    if (may_be_own(box) && box.owner->has_row) {
      const double share = box.owner->unplaced_self() / claims[box.owner];
      const double own = box.unexplained() * std::min(1.0, share);
      const bool doubtful = box.owner->shows_own_chains && own < prunable &&
                            box.owner->self < 0.9 * box.owner->children;
      if (own > noise && !doubtful)
        box.self = box.unexplained() - own <= noise ? box.unexplained() : own;
    } else if (may_be_own(box) && !box.folded) {
      box.self = box.unexplained();
      estimated = true;
    }
    ledger.Add(stacks[i], box.thread, type, box.self);
  }
  for (const Pending& pending : pending_) {
    Box& box = boxes_[pending.box];
    const double weight = std::min({pending.weight, box.unexplained(),
                                    pending.function->unplaced_self() - claims[pending.function]});
    if (weight <= noise) continue;
    ledger.Add(ledger.PushRow(ledger.PushHidden(stacks[pending.box]), *pending.entry), box.thread,
               type, weight);
    pending.function->placed_self += weight;
    box.below += weight;
  }
  for (size_t i = 1; i < boxes_.size(); ++i) {
    if (boxes_[i].unexplained() > noise)
      ledger.Add(ledger.PushHidden(stacks[i]), boxes_[i].thread, type, boxes_[i].unexplained());
  }
  return estimated;
}

}  // namespace profconv::perf_report
