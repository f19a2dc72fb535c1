// A call tree in which the weight of a node includes that of its children, turned into stacks.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "converters/base/diagnostics.h"
#include "converters/model/builder.h"

namespace profconv {

class InclusiveTree {
 public:
  using NodeId = uint32_t;
  static constexpr NodeId kTop = 0;  // The parent of the outermost nodes.

  enum class Order { kCallerFirst, kCalleeFirst };

  struct Node {
    NodeId parent = kTop;
    LocationId frame = 0;   // 0 for a node that is no frame, such as a thread.
    LabelSetId labels = 0;  // 0 for those of the parent.
    int64_t weight = 0;
    int64_t rounding = 0;  // How far `weight` may be from the truth.
    int64_t line = 0;
    bool incomplete = false;  // Children are missing, so its own weight goes to [not shown].
  };

  // Where the own weights go: into the sample type `type`, each multiplied by `factor`.
  struct Column {
    int type = 0;
    int64_t factor = 1;
  };

  // The parent must have been added, and the weight must not be negative.
  NodeId Add(const Node& node) {
    nodes_.push_back(node);
    return nodes_.size() - 1;
  }
  void MarkIncomplete(NodeId id) { nodes_[id].incomplete = true; }

  // Gives each node its weight less its children's. Children that exceed their parent are made to
  // fit if rounding explains the excess, and are reported as sum-mismatch if it does not.
  absl::Status AddSamples(Order order, absl::Span<const Column> columns, ProfileBuilder& builder,
                          Diagnostics& diagnostics) const;

 private:
  std::vector<int64_t> OwnWeights(Diagnostics& diagnostics) const;

  std::vector<Node> nodes_{1};
};

}  // namespace profconv
