// A call tree that a source lists as nodes with ids, in any order. The nodes become stacks.

#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "converters/model/builder.h"

namespace profconv {

class CallNodes {
 public:
  explicit CallNodes(MemoryBudget& memory) : nodes_(&memory), links_(&memory), index_of_(&memory) {}

  // A node with no frame, such as a made-up root, has its caller's stack. False if the id is taken.
  bool Add(int64_t id, LocationId frame);
  // Either node may be added later.
  void Link(int64_t caller, int64_t callee) { links_.emplace_back(caller, callee); }

  // For a source that may have lost nodes. Adds a root with `frame` for each missing caller, and
  // forgets the links to missing callees. Returns the number of nodes that it added.
  int64_t StandInForMissing(LocationId frame);

  // Makes the stacks, once all nodes and links are there. An error if they are not a tree.
  absl::Status PushStacks(ProfileBuilder& builder);
  // After PushStacks(). Nothing if there is no such node.
  std::optional<StackId> StackOf(int64_t id) const;

 private:
  struct Node {
    int64_t id = 0;
    LocationId frame = 0;
    StackId stack = 0;
    Node* caller = nullptr;
  };

  absl::Status FollowLinks();

  std::pmr::vector<Node> nodes_;
  std::pmr::vector<std::pair<int64_t, int64_t>> links_;
  ChargedMap<int64_t, size_t> index_of_;
};

}  // namespace profconv
