// All that goes to standard error.

#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/commands/batch.h"
#include "converters/commands/job.h"

namespace profconv::cli {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;

// Prints the error, and returns the exit status for it.
int Fail(const absl::Status& status);

// "in.txt:12: warning: skipped a line inside the profile: '...' [skipped-lines]"
std::string DiagnosticLine(absl::string_view file, const Diagnostic& diagnostic);
void PrintDiagnostics(absl::string_view file, const Diagnostics& diagnostics);

// "profconv: in.txt (haiku) -> out.pb.gz (pprof): 1200 samples, 1200000000 nanoseconds of cpu"
void PrintSummary(absl::string_view inputs, const std::string& output,
                  const Conversion& conversion);

// "profconv: 12 files -> out (pprof): 9 converted, 2 up to date, 1 failed"
void PrintSummary(const std::string& folder, const BatchCounts& counts);

// "1 file", "12 files"
std::string CountOfFiles(size_t count);

}  // namespace profconv::cli
