#pragma once

#include "absl/status/statusor.h"
#include "converters/commands/destination.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"

namespace profconv {

struct DiffOptions {
  bool normalize = false;   // Scale the second profile to the totals of the first.
  bool both_sides = false;  // For a target that is a profile. A writer says so for itself.
};

// Writes what has changed from one profile to another: both sides, in a format that can show them,
// and else after minus before. The diagnostics of each input go to the observer.
absl::StatusOr<Conversion> Diff(const InputFile& before, const InputFile& after, Target target,
                                const DiffOptions& diff, const ConvertOptions& options);

}  // namespace profconv
