// All that goes to standard error.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "converters/pipeline/convert.h"

namespace profconv::cli {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

// Prints the error, and returns the exit status for it.
int Fail(const absl::Status& status);

// "profconv: in.txt:12: warning: skipped a line inside the profile: '...' [skipped-lines]"
void PrintDiagnostics(const std::string& input, const Diagnostics& diagnostics);

// "profconv: in.txt (haiku) -> out.pb.gz (pprof): 1200 samples, cpu 1200000000 nanoseconds"
void PrintSummary(const std::string& input, const std::string& output,
                  const Conversion& conversion);

}  // namespace profconv::cli
