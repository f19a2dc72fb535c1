#include "converters/formats/perf_report/cut_chains.h"

namespace profconv::perf_report {

// The flat layouts prune whole chains.
CutChains::CutChains(const Recovery& recovery)
    : prunes_silently_(!recovery.weighing.unpruned && recovery.table.layout != Layout::kChains),
      is_called_(recovery.table.names.size()) {
  for (const Entry& entry : recovery.table.entries) {
    for (const Node& node : entry.tree) is_called_[entry.tree[node.parent].name] = true;
  }
}

bool CutChains::MayLackCallers(const Tree& tree, size_t end) const {
  if (tree[end].name == kHidden) return false;
  return end == 0 || tree[end].folded || (prunes_silently_ && is_called_[tree[end].name]);
}

}  // namespace profconv::perf_report
