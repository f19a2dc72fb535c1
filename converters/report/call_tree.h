// Weights by call path and by function: what claims, tables and the gate are all computed from.

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "converters/model/name_tree.h"

namespace profconv {

// A tree whose nodes have keys, such as their functions. Node 0 is the root and has no key, and a
// parent comes before its children.
class KeyedTree {
 public:
  template <typename Weight>
  struct Sums {
    std::vector<Weight> self;  // For each key.
    std::vector<Weight>
        total;  // With callees. Weight counts once, however often recursion repeats a key.
  };

  // `parents` must outlive the tree. `key_of` gives keys below `key_count`.
  KeyedTree(absl::Span<const uint32_t> parents, size_t key_count,
            absl::FunctionRef<uint32_t(uint32_t node)> key_of);

  // Whether none of a node's callers has its key.
  bool is_outermost(uint32_t node) const { return outermost_[node]; }

  // `weights` has the self weight of each node.
  template <typename Weight>
  Sums<Weight> Sum(std::vector<Weight> weights) const {
    Sums<Weight> sums{std::vector<Weight>(key_count_), std::vector<Weight>(key_count_)};
    for (uint32_t node = 1; node < weights.size(); ++node) sums.self[keys_[node]] += weights[node];
    // Callees come after their callers, so going backwards each node's weight is complete.
    for (uint32_t node = weights.size() - 1; node > 0; --node) {
      weights[parents_[node]] += weights[node];
      if (outermost_[node]) sums.total[keys_[node]] += weights[node];
    }
    return sums;
  }

 private:
  absl::Span<const uint32_t> parents_;
  size_t key_count_;
  std::vector<uint32_t> keys_;
  std::vector<bool> outermost_;
};

// A profile's call tree, with a node for each path of function names.
class CallTree : public NameTree {
 public:
  // `profile` must outlive the tree.
  explicit CallTree(const Profile& profile);

  const std::string& name_of(uint32_t node) const { return names()[name(node)]; }
  // Its keys are indexes into names().
  const KeyedTree& by_function() const { return by_function_; }

  // The self weight of each node.
  std::vector<int64_t> SelfWeights(int type) const;

  // Turns the self weight of each node into its weight with callees.
  template <typename Weight>
  std::vector<Weight> WithCallees(std::vector<Weight> weights) const {
    for (uint32_t node = size() - 1; node > 0; --node) weights[parent(node)] += weights[node];
    return weights;
  }

  // The calls from one function to another. Call 0 stands for the roots, and for direct recursion.
  struct Calls {
    std::vector<std::pair<uint32_t, uint32_t>> ends = {
        {0, 0}};  // The names of the caller and the callee.
    std::vector<uint32_t> of_node;
  };
  Calls FindCalls() const;

 private:
  const Profile& profile_;
  KeyedTree by_function_;
};

}  // namespace profconv
