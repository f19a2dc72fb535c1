#include "converters/formats/perf_report/table/tree.h"

namespace profconv::perf_report {

std::vector<bool> EndsInSymbol(const Names& names, NameId symbol, const Tree& tree) {
  std::vector<bool> ends(tree.size());
  for (size_t i = 1; i < ends.size(); ++i) {
    const Node& node = tree[i];
    ends[i] = names.Same(symbol, node.name) || (ends[node.parent] && names.IsInlined(node.name));
  }
  return ends;
}

std::vector<double> Remainders(const Tree& tree) {
  std::vector<double> remainders(tree.size());
  for (size_t i = 0; i < tree.size(); ++i) {
    remainders[i] = tree[i].value;
    if (i > 0) remainders[tree[i].parent] -= tree[i].value;
  }
  return remainders;
}

}  // namespace profconv::perf_report
