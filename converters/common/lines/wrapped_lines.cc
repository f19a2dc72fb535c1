#include "converters/common/lines/wrapped_lines.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

constexpr size_t kSurveyedLines = 64;
// In text that is copied from a PDF manual, this starts the rest of a long line.
constexpr absl::string_view kTypesetBreak = ",→";
// Mail wraps before this column, and in a table it can leave many lines of one length too.
constexpr size_t kNarrowestTerminal = 80;
constexpr size_t kNarrowestPager = 24;

// No name ends in ">" after padding or after a row of dots.
bool EndsInPagerMark(absl::string_view line) {
  if (line.size() < kNarrowestPager || (line.back() != '>' && line.back() != '$')) return false;
  line.remove_suffix(1);
  return !TrimLeft(line).empty() && (absl::EndsWith(line, "  ") || absl::EndsWith(line, "...."));
}

}  // namespace

JoinedLines JoinWrapped(LineReader& lines, size_t ahead, IsWrappedPart is_part, size_t max_parts) {
  JoinedLines joined{std::string(lines.Text(ahead))};
  for (; joined.count < max_parts; ++joined.count) {
    const absl::string_view next = TrimLeft(lines.Text(ahead + joined.count));
    if (next.empty() || !is_part(joined.text, next)) break;
    absl::StrAppend(&joined.text, " ", next);
  }
  return joined;
}

void Unwrapper::Survey(LineReader& lines) {
  std::map<size_t, int> evidence;  // For each length, that padded lines go on in the next line.
  size_t longest = 0;
  for (size_t ahead = 0; ahead < kSurveyedLines && lines.Peek(ahead) != nullptr; ++ahead) {
    const absl::string_view line = lines.Text(ahead);
    if (pager_width_ == 0 && EndsInPagerMark(line)) {
      pager_width_ = line.size();
      pager_mark_ = line.back();
    }
    // In a text that has lost its padding, any line may start at the margin.
    if (!absl::StrContains(line, "   ")) continue;
    longest = std::max(longest, line.size());
    const absl::string_view next = lines.Text(ahead + 1);
    if (next.empty() || IsBlank(next[0]) || starts_record_(next)) continue;
    // The next line may also be a remark, unless the width is the usual one or a name goes on
    // there.
    const absl::string_view after = lines.Text(ahead + 2);
    const bool goes_on = !after.empty() && (IsBlank(after[0]) || starts_record_(after));
    const bool is_rest_of_name = HasOpenBracket(line) || (FirstWord(next) == next && goes_on);
    evidence[line.size()] += line.size() == kNarrowestTerminal || is_rest_of_name ? 2 : 1;
  }
  if (longest >= kNarrowestTerminal && evidence[longest] >= 2) terminal_width_ = longest;
}

bool Unwrapper::ContinuesWord(LineReader& lines, size_t ahead) const {
  if (terminal_width_ == 0 || lines.Text(ahead - 1).size() != terminal_width_) return false;
  const absl::string_view next = lines.Text(ahead);
  return !next.empty() && IndentOf(next) <= 1 && !starts_record_(TrimLeft(next));
}

UnwrappedLine Unwrapper::Current(LineReader& lines) {
  if (!std::exchange(surveyed_, true)) Survey(lines);
  UnwrappedLine line{lines.Text()};
  if (pager_width_ > 0 && line.text.size() == pager_width_ && line.text.back() == pager_mark_) {
    line.text.remove_suffix(1);
    line.cut = !absl::EndsWith(line.text, "  ");
    line.text = TrimRight(line.text);
  } else if (absl::StartsWith(TrimLeft(lines.Text(1)), kTypesetBreak)) {
    joined_ = std::string(line.text);
    for (absl::string_view next;
         line.count < kMaxParts &&
         absl::ConsumePrefix(&(next = TrimLeft(lines.Text(line.count))), kTypesetBreak);
         ++line.count)
      absl::StrAppend(&joined_, next);
    line.text = joined_;
  } else if (ContinuesWord(lines, 1)) {
    joined_ = std::string(line.text);
    while (line.count < kMaxParts && ContinuesWord(lines, line.count))
      absl::StrAppend(&joined_, lines.Text(line.count++));
    line.text = joined_;
  }
  return line;
}

bool Unwrapper::Complete(LineReader& lines, UnwrappedLine& line,
                         absl::FunctionRef<bool(absl::string_view)> is_whole,
                         absl::string_view separator) {
  std::string joined;
  for (size_t count = line.count; count < kMaxParts;) {
    const absl::string_view next = TrimLeft(lines.Text(count));
    if (next.empty() || starts_record_(next)) break;
    if (joined.empty()) joined = std::string(line.text);
    absl::StrAppend(&joined, separator, next);
    for (++count; count < kMaxParts && ContinuesWord(lines, count); ++count)
      absl::StrAppend(&joined, lines.Text(count));
    if (!is_whole(joined)) continue;
    joined_ = std::move(joined);
    line = {joined_, count};
    return true;
  }
  return false;
}

bool HasOpenBracket(absl::string_view name) {
  const auto is_open = [&](char open, char close) {
    return std::count(name.begin(), name.end(), open) > std::count(name.begin(), name.end(), close);
  };
  return is_open('(', ')') || is_open('<', '>');
}

}  // namespace profconv
