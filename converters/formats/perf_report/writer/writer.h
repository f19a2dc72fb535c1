// Writes what `perf report --stdio --no-children --show-total-period -g graph,0,callee,period`
// would: a table for each sample type, with the callers of each function under its row. Periods,
// unlike percentages, read back exactly. A few header lines of its own say what perf leaves unsaid.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::perf_report {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::perf_report
