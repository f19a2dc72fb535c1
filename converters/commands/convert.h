// One whole conversion: read, merge, transform, write.

#pragma once

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/destination.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"

namespace profconv {

// An error names the input or output that it concerns, and leaves no output file. Several inputs
// are merged. Each input's diagnostics then go to the observer, and the result has only the
// diagnostics of the merge and the output.
absl::StatusOr<Conversion> Convert(absl::Span<const InputFile> inputs, Target target,
                                   const ConvertOptions& options);

}  // namespace profconv
