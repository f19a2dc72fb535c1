// Turns a table's printed numbers into weights.

#pragma once

#include "absl/status/statusor.h"
#include "converters/base/diagnostics.h"
#include "converters/formats/perf_report/infer/scale.h"
#include "converters/formats/perf_report/infer/weighted_table.h"

namespace profconv::perf_report {

// Weighs the rows of one event of the table's group, and for the first event the trees too. Puts
// back a first frame that perf omitted. A tree whose branches exceed their parent is dropped with a
// warning. If most trees are like that, the result is an error, except for the stale trees of perf
// top.
absl::StatusOr<WeightedTable> Weigh(const PrintedTable& printed, const Style& style,
                                    const Scale& scale, size_t member, Diagnostics& diagnostics);

}  // namespace profconv::perf_report
