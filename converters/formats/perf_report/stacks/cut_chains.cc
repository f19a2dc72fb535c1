#include "converters/formats/perf_report/stacks/cut_chains.h"

#include "absl/strings/match.h"

namespace profconv::perf_report {
namespace {

// A report with this many rows is more than an excerpt, so a real root is expected to have at least
// kLightestRoot of the total.
constexpr size_t kManyRows = 10;
constexpr double kLightestRoot = 0.05;

}  // namespace

CutChains::CutChains(const SolverInput& input)
    : prunes_silently_(input.table.pruned && !input.table.prunes_whole_chains),
      has_callers_(input.table.names.size()) {
  std::vector<double> weight(has_callers_.size());
  for (const WeightedEntry& entry : input.table.entries) {
    for (const Node& node : entry.tree) {
      has_callers_[entry.tree[node.parent].name] = true;
      weight[node.name] += node.value;
    }
  }
  for (NameId id = 0; id < weight.size(); ++id) {
    if (!MayBeOutermost(input, id, weight[id])) has_callers_[id] = true;
  }
}

bool CutChains::MayLackCallers(const Tree& tree, size_t end) const {
  if (tree[end].name == kHidden) return false;
  return end == 0 || tree[end].folded || (prunes_silently_ && has_callers_[tree[end].name]);
}

bool MayBeOutermost(const SolverInput& input, NameId name, double weight) {
  if (input.table.entries.size() < kManyRows || input.table.style.fractal || !input.table.pruned)
    return true;
  const Names::Name& known = input.table.names[name];
  // The kernel's entries for faults and interrupts.
  if (absl::StartsWith(known.text, "asm_exc_") || absl::StartsWith(known.text, "asm_sysvec_"))
    return false;
  return weight >= input.table.total * kLightestRoot || (known.marks & ir::UNRESOLVED) != 0 ||
         IsEntryPoint(known.text);
}

}  // namespace profconv::perf_report
