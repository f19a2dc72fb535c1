#include "converters/transforms/prune.h"

#include <cstdint>
#include <utility>
#include <vector>

#include "converters/model/copier.h"
#include "converters/report/call_tree.h"
#include "converters/report/function_table.h"

namespace profconv {

absl::Status PruneSmallCalls(double percent, Profile& profile) {
  const CallTree tree(profile);
  std::vector<bool> is_large(tree.size());
  for (int type = 0; type < profile.type_count(); ++type) {
    if (type != profile.default_type() && !profile.is_comparison()) continue;
    std::vector<int64_t> weights(tree.size());
    for (SampleId id = 0; id < profile.sample_count(); ++id)
      weights[tree.node_of(profile.stack_of(id))] += std::abs(profile.value(id, type));
    weights = tree.WithCallees(std::move(weights));
    const double least = static_cast<double>(WholeOf(profile, type)) * percent / 100;
    for (uint32_t node = 0; node < tree.size(); ++node) {
      if (static_cast<double>(weights[node]) >= least) is_large[node] = true;
    }
  }
  is_large[0] = true;
  Rebuild result(profile);
  StackMap stacks(profile);
  const auto step = [&](StackId caller, StackId stack) {
    const uint32_t node = tree.node_of(stack);
    if (is_large[node])
      return result.builder.Push(caller, result.copy.CopyLocation(profile.leaf(stack)));
    const uint32_t parent = tree.parent(node);
    if (!is_large[parent] || (parent != 0 && tree.name_of(parent) == kNotShown)) return caller;
    return result.builder.Push(caller, result.builder.InternFrame({.name = kNotShown}));
  };
  for (SampleId id = 0; id < profile.sample_count(); ++id)
    result.Add(id, stacks.Get(profile.stack_of(id), step));
  return result.Into(profile);
}

}  // namespace profconv
