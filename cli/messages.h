// Everything that goes to standard error.

#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/commands/batch.h"
#include "converters/commands/job.h"

namespace profconv::cli {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitRegression = 3;

// Prints a line that starts with the program's name.
void Say(absl::string_view text);

// Prints the error, and returns the exit status for it.
int Fail(const absl::Status& status);

// "in.txt:12: warning: skipped a line inside the profile: '...' [skipped-lines]"
std::string DiagnosticLine(absl::string_view file, const Diagnostic& diagnostic);

// "profconv: in.txt (haiku) -> out.pb.gz (pprof): 1200 samples, 1.20 s of cpu"
void PrintSummary(absl::string_view inputs, const std::string& output,
                  const Conversion& conversion);

// "profconv: 12 files -> out (pprof): 9 converted, 2 up to date, 1 failed". `noun` is "file" there.
void PrintSummary(const std::string& folder, const BatchCounts& counts, absl::string_view noun);

// Prints a line for each function that fails the gate, and returns whether any does.
bool PrintRegressions(const Changes& changes);

}  // namespace profconv::cli
