// The nodes of a cpuprofile, checked to be a tree, as stacks.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "converters/common/json/document.h"
#include "converters/model/builder.h"

namespace profconv::cpuprofile {

class CallTree {
 public:
  struct Node {
    int64_t id = 0;
    int64_t hits = 0;
    LocationId frame = 0;  // None for "(root)", which is no function.
    StackId stack = 0;
    Node* parent = nullptr;
  };

  // Nodes may come in any order.
  absl::Status Read(const json::Value& nodes, ProfileBuilder& builder);

  const std::vector<Node>& nodes() const { return nodes_; }
  // The error is worded for json::Value::ForEach().
  absl::StatusOr<Node*> Find(const json::Value& id);

 private:
  absl::Status AddNode(const json::Value& node, ProfileBuilder& builder);
  absl::Status LinkNode(const json::Value& links, Node& node);
  absl::Status PushStacks(ProfileBuilder& builder);

  std::vector<Node> nodes_;
  absl::flat_hash_map<int64_t, size_t> index_of_;
};

}  // namespace profconv::cpuprofile
