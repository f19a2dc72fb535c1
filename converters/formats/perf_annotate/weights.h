// Puts the functions of a section on one scale. Percentages are local to a function, so only
// the counts in the titles can compare two functions.

#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "converters/formats/perf_annotate/functions.h"
#include "converters/plugin/format.h"

namespace profconv::perf_annotate {

// All of `functions` have the same column, and have rows.
absl::StatusOr<Profile> Weigh(const std::vector<Annotated>& functions, const ReadContext& context);

}  // namespace profconv::perf_annotate
