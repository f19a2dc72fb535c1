#include "converters/formats/perf_report/cut_chains.h"

#include "absl/strings/match.h"

namespace profconv::perf_report {
namespace {

// In a report of so many rows, the outermost callers stand out by their weight.
constexpr size_t kManyRows = 10;
constexpr double kLightestRoot = 0.05;

}  // namespace

// The flat layouts prune whole chains.
CutChains::CutChains(const Recovery& recovery)
    : prunes_silently_(!recovery.weighing.unpruned && recovery.table.layout != Layout::kChains),
      has_callers_(recovery.table.names.size()) {
  std::vector<double> weight(has_callers_.size());
  for (const Entry& entry : recovery.table.entries) {
    for (const Node& node : entry.tree) {
      has_callers_[entry.tree[node.parent].name] = true;
      weight[node.name] += node.value;
    }
  }
  for (NameId id = 0; id < weight.size(); ++id) {
    if (!MayBeOutermost(recovery, id, weight[id])) has_callers_[id] = true;
  }
}

bool CutChains::MayLackCallers(const Tree& tree, size_t end) const {
  if (tree[end].name == kHidden) return false;
  return end == 0 || tree[end].folded || (prunes_silently_ && has_callers_[tree[end].name]);
}

bool MayBeOutermost(const Recovery& recovery, NameId name, double weight) {
  if (recovery.table.entries.size() < kManyRows || recovery.style.fractal ||
      recovery.weighing.unpruned)
    return true;
  const Names::Name& known = recovery.table.names[name];
  // The kernel's entries for faults and interrupts.
  if (absl::StartsWith(known.text, "asm_exc_") || absl::StartsWith(known.text, "asm_sysvec_"))
    return false;
  return weight >= recovery.scale.total * kLightestRoot || (known.marks & ir::UNRESOLVED) != 0 ||
         IsEntryPoint(known.text);
}

}  // namespace profconv::perf_report
