// Adds what one row shows of its callees to the call tree.

#pragma once

#include <cstdint>

#include "converters/formats/perf_report/call_tree.h"
#include "converters/formats/perf_report/stacks.h"

namespace profconv::perf_report {

struct Graft {
  double hidden = 0;       // How large a function could be below the row without showing.
  bool estimated = false;  // A weight was only given as a share of one that is not known.
};

// The row's callees are merged over all places that its function is called from. So a branch goes
// under `target` only with the weight that neither the function's other boxes can have, nor the
// `elsewhere` of it that is in no box.
Graft GraftCallees(const Recovery& recovery, const Entry& entry, uint32_t target, double elsewhere,
                   CallTree& tree);

}  // namespace profconv::perf_report
