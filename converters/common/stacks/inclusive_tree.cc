#include "converters/common/stacks/inclusive_tree.h"

#include <algorithm>

#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"

namespace profconv {

std::vector<int64_t> InclusiveTree::OwnWeights(Diagnostics& diagnostics) const {
  struct Sums {
    __int128_t children = 0;
    __int128_t rounding = 0;
    __int128_t excess = 0;  // By which the children must shrink,
    __int128_t owed = 0;    // and how much of that is still to be taken.
  };
  std::vector<Sums> sums(nodes_.size());
  for (const Node& node : nodes_) {
    sums[node.parent].children += node.weight;
    sums[node.parent].rounding += node.rounding;
  }
  std::vector<int64_t> own(nodes_.size());
  for (NodeId id = 1; id < nodes_.size(); ++id) {
    const Node& node = nodes_[id];
    __int128_t weight = node.weight;
    if (Sums& parent = sums[node.parent]; parent.owed > 0) {
      const __int128_t share = (parent.excess * weight + parent.children - 1) / parent.children;
      weight -= std::min(share, parent.owed);
      parent.owed -= node.weight - weight;
    }
    Sums& sum = sums[id];
    if (sum.children <= weight) {
      own[id] = static_cast<int64_t>(weight - sum.children);
    } else if (sum.children - node.weight <=
               std::min<__int128_t>(sum.rounding + node.rounding, INT64_MAX - node.weight)) {
      sum.owed = sum.excess = sum.children - weight;
      diagnostics.Report(Code::kRounded, "made rounded weights smaller, to fit into their parent's",
                         node.line);
    } else {
      diagnostics.Report(Code::kSumMismatch, "the children of a node weigh more than the node",
                         node.line);
    }
  }
  return own;
}

absl::Status InclusiveTree::AddSamples(Order order, absl::Span<const Column> columns,
                                       ProfileBuilder& builder, Diagnostics& diagnostics) const {
  struct Place {
    StackId path = 0;  // The frames from the top of the tree down to the node.
    LabelSetId labels = 0;
    uint32_t depth = 0;
  };
  const std::vector<int64_t> own = OwnWeights(diagnostics);
  std::vector<Place> places(nodes_.size());
  for (NodeId id = 1; id < nodes_.size(); ++id) {
    const Node& node = nodes_[id];
    Place& place = places[id] = places[node.parent];
    if (++place.depth >= kMaxStackFrames) return TooDeepError(node.line);
    if (node.labels != 0) place.labels = node.labels;
    if (node.frame != 0 && order == Order::kCallerFirst)
      place.path = builder.Push(place.path, node.frame);
    if (own[id] == 0) continue;

    StackId stack = place.path;
    if (node.incomplete) {
      diagnostics.Report(Code::kHiddenWeight, "frames that the text leaves out are [not shown]",
                         node.line);
      stack = builder.Push(stack, builder.InternFrame({.name = kNotShown}));
    }
    for (NodeId at = id; order == Order::kCalleeFirst && at != kTop; at = nodes_[at].parent) {
      if (nodes_[at].frame != 0) stack = builder.Push(stack, nodes_[at].frame);
    }
    const SampleId sample = builder.Sample(stack, place.labels);
    for (const Column& column : columns) {
      int64_t value = 0;
      if (__builtin_mul_overflow(own[id], column.factor, &value))
        return InputError(node.line, "the weight does not fit in 64 bits");
      if (!builder.Add(sample, column.type, value))
        return InputError(node.line, builder.status().message());
    }
  }
  return absl::OkStatus();
}

}  // namespace profconv
