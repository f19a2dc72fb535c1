#include "converters/formats/perf_report/infer/flat_chains.h"

#include <algorithm>

namespace profconv::perf_report {
namespace {

// For the first node of each chain, its value less those of the chains that go on from its end.
std::vector<double> OwnValues(const Tree& tree) {
  // A prefix tree of the chains: the parent of each point, and the chain that ends there.
  absl::flat_hash_map<std::pair<uint32_t, NameId>, uint32_t> index;
  std::vector<uint32_t> parents{0};
  std::vector<uint32_t> ending{0};
  uint32_t point = 0;
  uint32_t first = 0;
  for (uint32_t i = 1; i < tree.size(); ++i) {
    if (tree[i].parent == 0) first = i;
    const uint32_t parent = tree[i].parent == 0 ? 0 : point;
    point = index.try_emplace({parent, tree[i].name}, parents.size()).first->second;
    if (point == parents.size()) {
      parents.push_back(parent);
      ending.push_back(0);
    }
    if (i + 1 == tree.size() || tree[i + 1].parent == 0) ending[point] = first;
  }
  std::vector<double> own(tree.size());
  for (uint32_t i = 1; i < tree.size(); ++i) own[i] = tree[i].value;
  std::vector<uint32_t> enclosing(parents.size());
  for (uint32_t at = 1; at < parents.size(); ++at) {
    enclosing[at] = ending[parents[at]] != 0 ? ending[parents[at]] : enclosing[parents[at]];
    if (ending[at] != 0 && enclosing[at] != 0) own[enclosing[at]] -= tree[ending[at]].value;
  }
  return own;
}

bool ExceedsRow(const PrintedEntry& entry) {
  double sum = 0;
  for (const Node& node : entry.tree)
    sum += node.kind == Node::kValued ? node.value - kRounding : 0;
  return sum > std::max(entry.figures[0].children, entry.figures[0].self) + kRounding;
}

}  // namespace

PrintedTable WithSeparateChains(PrintedTable table) {
  if (!table.flat) return table;
  // Counts and periods in trees imply perf 4.5 or later, whose flat chains are cumulative.
  if (table.percent_values && std::none_of(table.entries.begin(), table.entries.end(), ExceedsRow))
    return table;
  for (PrintedEntry& entry : table.entries) {
    const std::vector<double> own = OwnValues(entry.tree);
    for (size_t i = 1; i < own.size(); ++i) entry.tree[i].value = std::max(own[i], 0.0);
  }
  return table;
}

}  // namespace profconv::perf_report
