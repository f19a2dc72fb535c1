// What a table states about itself, for the engine to compare with the finished profile.

#pragma once

#include "absl/strings/string_view.h"
#include "converters/formats/perf_report/infer/scale.h"
#include "converters/formats/perf_report/infer/weighted_table.h"
#include "converters/plugin/claims.h"

namespace profconv::perf_report {

// The Event count and Samples of the header, for the sample types of these names. `samples_type` is
// empty if there is none.
void ClaimTotals(const PrintedTable& printed, const Scale& scale, absl::string_view type,
                 absl::string_view samples_type, Claims& claims);

// The Self and Children of each function that the solver places in a call tree, for the first
// event. Any other function is a copy of its row, and is claimed only if its Period and its
// percentage differ.
void ClaimFunctions(const PrintedTable& printed, const WeightedTable& table, absl::string_view type,
                    Claims& claims);

}  // namespace profconv::perf_report
