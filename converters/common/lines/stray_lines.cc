#include "converters/common/lines/stray_lines.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace profconv {

std::optional<size_t> FindResumption(LineReader& lines, size_t ahead,
                                     absl::FunctionRef<LineRole(absl::string_view line)> role_of) {
  for (size_t at = ahead; at <= ahead + kMaxStrayLines && lines.Peek(at) != nullptr; ++at) {
    const LineRole role = role_of(lines.Text(at));
    if (role == LineRole::kResumes) return at;
    if (role == LineRole::kEnds) break;
  }
  return std::nullopt;
}

void SkipStrayLines(LineReader& lines, size_t count, absl::string_view place,
                    Diagnostics& diagnostics) {
  for (; count > 0 && lines.Peek() != nullptr; --count, lines.Advance()) {
    // gdb's pager asks this between two lines, and loses nothing.
    if (lines.Text().empty() || absl::StrContains(lines.Text(), "--Type <")) continue;
    diagnostics.Report(Code::kSkippedLines, absl::StrCat("skipped a line inside ", place),
                       lines.Peek()->number, lines.Text());
  }
}

}  // namespace profconv
