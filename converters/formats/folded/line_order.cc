#include "converters/formats/folded/line_order.h"

#include <algorithm>

#include "absl/strings/match.h"

namespace profconv::folded {

std::vector<Ranks> RankNames(const std::vector<std::string>& names) {
  std::vector<Ranks> ranks(names.size());
  std::vector<size_t> waiting;  // Prefixes of the current name that a byte below ";" follows in it.
  uint32_t rank = 0;
  for (size_t i = 0; i <= names.size(); ++i) {
    for (; !waiting.empty(); waiting.pop_back()) {
      const std::string& name = names[waiting.back()];
      if (i < names.size() && absl::StartsWith(names[i], name) &&
          static_cast<uint8_t>(names[i][name.size()]) < ';')
        break;
      ranks[waiting.back()].as_caller = rank++;
    }
    if (i == names.size()) break;
    ranks[i].as_leaf = rank++;
    waiting.push_back(i);
  }
  return ranks;
}

// Every pass runs along the table, not down the tree, and only forks are sorted.
std::vector<uint32_t> OrderOfLines(const NameTree& tree, const std::vector<bool>& used) {
  const std::vector<Ranks> ranks = RankNames(tree.names());
  std::vector<uint32_t> below(tree.size());  // The lines that go on past a node.
  for (uint32_t node = tree.size() - 1; node > 0; --node) {
    below[tree.parent(node)] += below[node] + (used[node] ? 1 : 0);
  }

  // Under its parent, a node is two runs of lines: its own line, and those that go on.
  struct Run {
    uint64_t parent_and_rank;
    uint32_t node;
    bool goes_on;
  };
  std::vector<Run> runs;
  std::vector<uint32_t> own_start(tree.size());
  std::vector<uint32_t> below_start(tree.size());
  for (uint32_t node = 1; node < tree.size(); ++node) {
    const uint32_t own = used[node] ? 1 : 0;
    below_start[node] = own;
    if (below[node] + own == below[tree.parent(node)]) continue;  // An only child.
    const uint64_t parent = uint64_t{tree.parent(node)} << 32;
    const Ranks& rank = ranks[tree.name(node)];
    if (own > 0) runs.push_back({parent | rank.as_leaf, node, false});
    if (below[node] > 0) runs.push_back({parent | rank.as_caller, node, true});
  }
  std::sort(runs.begin(), runs.end(),
            [](const Run& a, const Run& b) { return a.parent_and_rank < b.parent_and_rank; });
  uint32_t start = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    const Run& run = runs[i];
    if (i > 0 && run.parent_and_rank >> 32 != runs[i - 1].parent_and_rank >> 32) start = 0;
    (run.goes_on ? below_start : own_start)[run.node] = start;
    start += run.goes_on ? below[run.node] : 1;
  }

  below_start[0] = used[0] ? 1 : 0;
  for (uint32_t node = 1; node < tree.size(); ++node) {
    own_start[node] += below_start[tree.parent(node)];
    below_start[node] += below_start[tree.parent(node)];
  }
  return own_start;
}

}  // namespace profconv::folded
