// Lines that do not belong to the record that they stand in: another thread's output, a warning
// from the profiler, or an elision such as "[...]".

#pragma once

#include <cstddef>
#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"
#include "converters/text/line_reader.h"

namespace profconv {

// perf's longest warnings have about this many lines. After more, the record is taken to have
// ended.
inline constexpr size_t kMaxStrayLines = 8;

enum class LineRole { kResumes, kEnds, kStray };

// The place of the first line from `ahead` on with which the record resumes, counted like `ahead`.
// Nothing if a line ends the record first, or if too many lines are stray. It only peeks.
std::optional<size_t> FindResumption(LineReader& lines, size_t ahead,
                                     absl::FunctionRef<LineRole(absl::string_view line)> role_of);

// Passes `count` lines, and reports those that are not empty as skipped-lines. `place` is a
// constant phrase such as "a stack".
void SkipStrayLines(LineReader& lines, size_t count, absl::string_view place,
                    Diagnostics& diagnostics);

}  // namespace profconv
