#include "converters/report/call_tree.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "converters/model/name_tree.h"

namespace profconv {

KeyedTree::KeyedTree(absl::Span<const uint32_t> parents, size_t key_count,
                     absl::FunctionRef<uint32_t(uint32_t node)> key_of)
    : parents_(parents), key_count_(key_count), keys_(parents.size()), outermost_(parents.size()) {
  std::vector<uint32_t> first_child(parents.size());
  std::vector<uint32_t> next_sibling(parents.size());
  for (uint32_t node = 1; node < parents.size(); ++node) {
    keys_[node] = key_of(node);
    next_sibling[node] = std::exchange(first_child[parents[node]], node);
  }
  // The walk is depth first.
  std::vector<bool> on_path(key_count);  // Whether the current node or a caller has each key.
  for (uint32_t node = first_child[0]; node != 0;) {
    outermost_[node] = !on_path[keys_[node]];
    on_path[keys_[node]] = true;
    uint32_t next = first_child[node];
    for (; next == 0 && node != 0; node = parents[node]) {
      if (outermost_[node]) on_path[keys_[node]] = false;
      next = next_sibling[node];
    }
    node = next;
  }
}

CallTree::CallTree(const Profile& profile)
    : NameTree(profile, [&](LocationId id) { return profile.FrameName(id); }),
      profile_(profile),
      by_function_(parents(), names().size(), [&](uint32_t node) { return name(node); }) {}

std::vector<int64_t> CallTree::SelfWeights(int type) const {
  std::vector<int64_t> weights(size());
  for (SampleId sample = 0; sample < profile_.sample_count(); ++sample)
    weights[node_of(profile_.stack_of(sample))] += profile_.value(sample, type);
  return weights;
}

CallTree::Calls CallTree::FindCalls() const {
  Calls calls{.of_node = std::vector<uint32_t>(size())};
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> ids;
  for (uint32_t node = 1; node < size(); ++node) {
    if (parent(node) == 0 || name(parent(node)) == name(node)) continue;
    const auto [call, added] = ids.try_emplace({name(parent(node)), name(node)}, calls.ends.size());
    if (added) calls.ends.push_back(call->first);
    calls.of_node[node] = call->second;
  }
  return calls;
}

}  // namespace profconv
