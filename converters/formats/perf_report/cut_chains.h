// Tells which chains in callee order stop short of the outermost caller, since perf prunes the
// branches of a graph without a trace.

#pragma once

#include <cstddef>
#include <vector>

#include "converters/formats/perf_report/stacks.h"

namespace profconv::perf_report {

class CutChains {
 public:
  explicit CutChains(const Recovery& recovery);

  // For the weight that stops at node `end`.
  bool MayLackCallers(const Tree& tree, size_t end) const;

 private:
  bool prunes_silently_;
  std::vector<bool> has_callers_;  // For each name, whether it is shown or likely to have any.
};

// For a function of this weight that no tree shows a caller of. One with many light callers shows
// none of them.
bool MayBeOutermost(const Recovery& recovery, NameId name, double weight);

}  // namespace profconv::perf_report
