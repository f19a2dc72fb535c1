#include "converters/common/records/wrapped_lines.h"

#include "absl/strings/str_cat.h"
#include "converters/text/words.h"

namespace profconv {

JoinedLines JoinWrapped(LineReader& lines, size_t ahead, IsWrappedPart is_part) {
  // perf cuts a name at 1,023 bytes, which is 15 lines of mail.
  constexpr size_t kMaxParts = 16;
  JoinedLines joined{std::string(lines.Text(ahead))};
  for (; joined.count < kMaxParts; ++joined.count) {
    const absl::string_view next = TrimLeft(lines.Text(ahead + joined.count));
    if (next.empty() || !is_part(joined.text, next)) break;
    absl::StrAppend(&joined.text, " ", next);
  }
  return joined;
}

}  // namespace profconv
