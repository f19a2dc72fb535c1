// Reads the table of `perf kvm stat report` or `live`. It has no call stacks.
//
//   Analyze events for all VMs, all VCPUs:
//
//     VM-EXIT  Samples  Samples%   Time%  Min Time  Max Time  Avg time
//
//         HLT       40    80.00%  90.00%    1.00us    9.00us    4.50us ( +- 3.20% )
//
//   Total Samples:50, Total events handled time:200.00us.
//
//   table = [opening] [titles] {row} [totals] ["Lost events:" count]
//
// grammar.h has the layouts of a row.

#pragma once

#include <memory>

#include "converters/plugin/format.h"

namespace profconv::perf_kvm_stat {

Match Detect(LineReader& lines, const Gap& gap);
std::unique_ptr<SectionReader> Open(const ReadContext& context);

}  // namespace profconv::perf_kvm_stat
