// Tells which chains in callee order stop short of the outermost caller, since perf prunes the
// branches of a graph without a trace.

#pragma once

#include <cstddef>
#include <vector>

#include "converters/formats/perf_report/stacks/stacks.h"

namespace profconv::perf_report {

class CutChains {
 public:
  explicit CutChains(const SolverInput& input);

  // Whether the chain that stops at node `end` may have further callers.
  bool MayLackCallers(const Tree& tree, size_t end) const;

 private:
  bool prunes_silently_;
  std::vector<bool> has_callers_;  // For each name, whether it is shown or likely to have any.
};

// Whether a function of this weight, of which no tree shows a caller, can be a root. It may instead
// have many light callers, all pruned.
bool MayBeOutermost(const SolverInput& input, NameId name, double weight);

}  // namespace profconv::perf_report
