#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "converters/commands/job.h"

namespace profconv {

// Writes what has changed from one profile to another: both sides, in a format that can show them,
// and else after minus before. The diagnostics of each input go to the observer.
absl::StatusOr<Conversion> Compare(const std::string& before, const std::string& after,
                                   const std::string& output, const ConvertOptions& options,
                                   bool normalize);

}  // namespace profconv
