#include "converters/common/stacks/call_nodes.h"

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv {

bool CallNodes::Add(int64_t id, LocationId frame) {
  if (!index_of_.emplace(id, nodes_.size()).second) return false;
  nodes_.push_back({.id = id, .frame = frame});
  return true;
}

int64_t CallNodes::StandInForMissing(LocationId frame) {
  std::erase_if(links_, [&](const auto& link) { return !index_of_.contains(link.second); });
  int64_t added = 0;
  for (const auto& link : links_) added += Add(link.first, frame) ? 1 : 0;
  return added;
}

absl::Status CallNodes::FollowLinks() {
  for (const auto& [caller_id, callee_id] : links_) {
    const auto caller = index_of_.find(caller_id);
    const auto callee = index_of_.find(callee_id);
    if (caller == index_of_.end()) {
      return InputError(
          absl::StrCat("the parent of node ", callee_id, ", node ", caller_id, ", is missing"));
    }
    if (callee == index_of_.end()) {
      return InputError(
          absl::StrCat("a child of node ", caller_id, ", node ", callee_id, ", is missing"));
    }
    Node* const parent = &nodes_[caller->second];
    const Node* const earlier = std::exchange(nodes_[callee->second].caller, parent);
    if (earlier != nullptr && earlier != parent) {
      return InputError(
          absl::StrCat("node ", callee_id, " has two parents, so the nodes are not a tree"));
    }
  }
  return absl::OkStatus();
}

absl::Status CallNodes::PushStacks(ProfileBuilder& builder) {
  RETURN_IF_ERROR(FollowLinks());
  enum class State : char { kNew, kOnPath, kDone };
  std::vector<State> states(nodes_.size());
  const auto state = [&](const Node* node) -> State& { return states[node - nodes_.data()]; };
  std::vector<Node*> path;
  for (Node& start : nodes_) {
    for (Node* node = &start; node != nullptr && state(node) != State::kDone; node = node->caller) {
      if (state(node) == State::kOnPath) {
        return InputError(absl::StrCat("the nodes form a cycle through node ", node->id));
      }
      state(node) = State::kOnPath;
      path.push_back(node);
    }
    for (; !path.empty(); path.pop_back()) {
      Node& node = *path.back();
      const StackId caller = node.caller != nullptr ? node.caller->stack : 0;
      node.stack = node.frame != 0 ? builder.Push(caller, node.frame) : caller;
      state(&node) = State::kDone;
    }
  }
  return absl::OkStatus();
}

std::optional<StackId> CallNodes::StackOf(int64_t id) const {
  const auto found = index_of_.find(id);
  if (found == index_of_.end()) return std::nullopt;
  return nodes_[found->second].stack;
}

}  // namespace profconv
