// One whole conversion: read, transform, write.

#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"

namespace profconv {

// "-" is a standard stream. An error names the file that it concerns, and leaves no output.
absl::StatusOr<Conversion> Convert(const std::string& input, const std::string& output,
                                   const ConvertOptions& options);

// Several inputs are merged. The diagnostics of each then go to the observer, and those of the
// result concern the output.
absl::StatusOr<Conversion> Convert(absl::Span<const InputFile> inputs, const std::string& output,
                                   const ConvertOptions& options);

}  // namespace profconv
