#include "converters/formats/cpuprofile/call_tree.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::cpuprofile {
namespace {

// V8 counts lines and columns from 0, and writes -1 for none.
int64_t FromOne(const json::Value& position) {
  const int64_t number = position.Integer().value_or(-1);
  return number >= 0 && number < INT64_MAX ? number + 1 : 0;
}

// Viewers that go by name would take all anonymous functions for one, so each gets its place.
std::string AnonymousName(absl::string_view url, int64_t line) {
  if (url.empty()) return "(anonymous)";
  return absl::StrCat("(anonymous ", url.substr(url.rfind('/') + 1), ":", line, ")");
}

LocationId InternCallFrame(absl::string_view name, const json::Value& frame,
                           ProfileBuilder& builder) {
  const absl::string_view url = frame["url"].String().value_or("");
  if (name == "(root)" && url.empty()) return 0;
  const int64_t line = FromOne(frame["lineNumber"]);
  Function function{.name = name.empty() ? builder.InternString(AnonymousName(url, line))
                                         : builder.InternString(name)};
  Location location;
  if (builder.detail().sources) {
    function.file = builder.InternString(url);
    function.start_line = location.line = line;
    location.column = FromOne(frame["columnNumber"]);
  }
  location.function = builder.InternFunction(function);
  return builder.InternLocation(location);
}

absl::Status Adopt(CallTree::Node& parent, CallTree::Node& child) {
  if (child.parent != nullptr && child.parent != &parent) {
    return InputError(
        absl::StrCat(" gives node ", child.id, " a second parent, so the nodes are not a tree"));
  }
  child.parent = &parent;
  return absl::OkStatus();
}

}  // namespace

absl::Status CallTree::Read(const json::Value& nodes, ProfileBuilder& builder) {
  RETURN_IF_ERROR(
      nodes.ForEach("nodes", [&](const json::Value& node) { return AddNode(node, builder); }));
  size_t index = 0;
  RETURN_IF_ERROR(nodes.ForEach(
      "nodes", [&](const json::Value& links) { return LinkNode(links, nodes_[index++]); }));
  return PushStacks(builder);
}

absl::StatusOr<CallTree::Node*> CallTree::Find(const json::Value& id) {
  const std::optional<int64_t> number = id.Integer();
  if (!number.has_value()) return InputError(" is not the id of a node");
  const auto found = index_of_.find(*number);
  if (found != index_of_.end()) return &nodes_[found->second];
  return InputError(absl::StrCat(" names node ", *number, ", which is missing"));
}

absl::Status CallTree::AddNode(const json::Value& node, ProfileBuilder& builder) {
  const std::optional<int64_t> id = node["id"].Integer();
  if (!id.has_value()) return InputError(" has no id");
  if (!index_of_.emplace(*id, nodes_.size()).second) {
    return InputError(absl::StrCat(" repeats the id ", *id));
  }
  const json::Value hit_count = node["hitCount"];
  const int64_t hits = hit_count.present() ? hit_count.Integer().value_or(-1) : 0;
  if (hits < 0) return InputError(".hitCount is not a count");
  const json::Value frame = node["callFrame"];
  const std::optional<absl::string_view> name = frame["functionName"].String();
  if (!name.has_value()) return InputError(" has no callFrame.functionName");
  nodes_.push_back({.id = *id, .hits = hits, .frame = InternCallFrame(*name, frame, builder)});
  return absl::OkStatus();
}

absl::Status CallTree::LinkNode(const json::Value& links, Node& node) {
  if (const json::Value id = links["parent"]; id.present()) {
    const absl::StatusOr<Node*> parent = Find(id);
    if (!parent.ok()) return InputError(absl::StrCat(".parent", parent.status().message()));
    RETURN_IF_ERROR(Adopt(**parent, node));
  }
  const json::Value children = links["children"];
  if (!children.present()) return absl::OkStatus();
  return children.ForEach(".children", [&](const json::Value& id) -> absl::Status {
    ASSIGN_OR_RETURN(Node* const child, Find(id));
    return Adopt(node, *child);
  });
}

absl::Status CallTree::PushStacks(ProfileBuilder& builder) {
  enum class State : char { kNew, kOnPath, kDone };
  std::vector<State> states(nodes_.size());
  const auto state = [&](const Node* node) -> State& { return states[node - nodes_.data()]; };
  std::vector<Node*> path;
  for (Node& start : nodes_) {
    for (Node* node = &start; node != nullptr && state(node) != State::kDone; node = node->parent) {
      if (state(node) == State::kOnPath) {
        return InputError(absl::StrCat("the nodes form a cycle through node ", node->id));
      }
      state(node) = State::kOnPath;
      path.push_back(node);
    }
    for (; !path.empty(); path.pop_back()) {
      Node& node = *path.back();
      const StackId caller = node.parent != nullptr ? node.parent->stack : 0;
      node.stack = node.frame != 0 ? builder.Push(caller, node.frame) : caller;
      state(&node) = State::kDone;
    }
  }
  return absl::OkStatus();
}

}  // namespace profconv::cpuprofile
