#pragma once

#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/destination.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"
#include "converters/report/changes.h"

namespace profconv {

struct DiffOptions {
  bool normalize = false;   // Scale the runs after to the totals of the runs before.
  bool both_sides = false;  // For a target that is a profile. A writer declares this for itself.
  Gate gate;
};

// Writes what has changed from the runs `before` to the runs `after`: both sides, in a format that
// can show them, and otherwise after minus before. Each side has at least one run. The diagnostics
// of each input go to the observer. If the gate has a threshold, the result has the changes.
absl::StatusOr<Conversion> Diff(absl::Span<const InputFile> before,
                                absl::Span<const InputFile> after, Target target,
                                const DiffOptions& diff, const ConvertOptions& options);

// The same for one run a side.
inline absl::StatusOr<Conversion> Diff(const InputFile& before, const InputFile& after,
                                       Target target, const DiffOptions& diff,
                                       const ConvertOptions& options) {
  return Diff(absl::MakeSpan(&before, 1), absl::MakeSpan(&after, 1), std::move(target), diff,
              options);
}

}  // namespace profconv
