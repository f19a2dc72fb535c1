#include "converters/model/function_weights.h"

#include <algorithm>
#include <cstdlib>

#include "converters/model/name_tree.h"
#include "converters/model/preorder.h"

namespace profconv {

std::vector<FunctionWeight> WeighFunctions(const Profile& profile, int type) {
  const NameTree tree(profile, [&](LocationId id) { return profile.FrameName(id); });
  std::vector<FunctionWeight> functions;
  for (const std::string& name : tree.names()) functions.push_back({name});
  std::vector<int64_t> weights(tree.size());
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const uint32_t node = tree.node_of(profile.stack_of(sample));
    weights[node] += profile.value(sample, type);
    if (node != 0) functions[tree.name(node)].self += profile.value(sample, type);
  }
  std::vector<uint32_t> parents(tree.size());
  for (uint32_t node = tree.size() - 1; node > 0; --node) {
    parents[node] = tree.parent(node);
    weights[parents[node]] += weights[node];
  }

  std::vector<uint32_t> path;
  std::vector<uint32_t> on_path(functions.size());  // How often each name is.
  for (const uint32_t node : Inverted(PreorderPlaces(parents, [](uint32_t id) { return id; }))) {
    if (node == 0) continue;
    for (; !path.empty() && path.back() != parents[node]; path.pop_back())
      --on_path[tree.name(path.back())];
    if (on_path[tree.name(node)]++ == 0) functions[tree.name(node)].total += weights[node];
    path.push_back(node);
  }
  return functions;
}

std::vector<FunctionWeight> Heaviest(std::vector<FunctionWeight> functions,
                                     int64_t FunctionWeight::*weight, size_t count) {
  std::erase_if(functions, [&](const FunctionWeight& function) { return function.*weight == 0; });
  std::stable_sort(functions.begin(), functions.end(),
                   [&](const FunctionWeight& a, const FunctionWeight& b) {
                     return std::abs(a.*weight) > std::abs(b.*weight);
                   });
  functions.resize(std::min(functions.size(), count));
  return functions;
}

}  // namespace profconv
