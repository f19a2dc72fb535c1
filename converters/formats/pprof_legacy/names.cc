#include "converters/formats/pprof_legacy/names.h"

#include <deque>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/common/lines/damage.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::pprof_legacy {
namespace {

std::optional<Frame> TakeFrameAddress(absl::string_view& text) {
  const absl::string_view word = TakeWord(text);
  const std::optional<uint64_t> address = ParseAddress(word);
  if (!absl::StartsWith(word, "0x") || !address.has_value()) return std::nullopt;
  return Frame{.address = *address};
}

// Takes the next string in Go's quotes, whose escapes are C's.
bool TakeQuoted(absl::string_view& text, std::string& out) {
  const size_t open = text.find('"');
  if (open == text.npos) return false;
  size_t close = open + 1;
  while (close < text.size() && text[close] != '"') close += text[close] == '\\' ? 2 : 1;
  if (close >= text.size()) return false;
  const absl::string_view quoted = text.substr(open + 1, close - open - 1);
  if (!absl::CUnescape(quoted, &out)) out = std::string(quoted);
  text.remove_prefix(close + 1);
  return true;
}

}  // namespace

std::optional<Frame> ParseGoFrame(absl::string_view line) {
  if (TakeWord(line) != "#") return std::nullopt;
  std::optional<Frame> frame = TakeFrameAddress(line);
  if (!frame.has_value()) return std::nullopt;
  // The name of a generic function may have blanks, but always has its offset.
  const size_t offset = line.find("+0x");
  frame->name = offset != line.npos ? Trim(line.substr(0, offset)) : FirstWord(line);
  if (offset != line.npos) line.remove_prefix(offset);
  TakeWord(line);
  ParseSourcePlace(TrimLeft(line), *frame);
  return frame;
}

bool HasGoLabels(absl::string_view line) {
  return TakeWord(line) == "#" && TakeWord(line) == "labels:";
}

absl::StatusOr<LabelSetId> ParseGoLabels(const Line& line, ProfileBuilder& builder) {
  std::deque<std::string> texts;
  std::vector<TextLabel> labels;
  absl::string_view rest = line.text;
  for (std::string key, value; TakeQuoted(rest, key) && TakeQuoted(rest, value);) {
    if (labels.size() == kMaxLabels) return TooManyLabelsError(line.number);
    labels.push_back({texts.emplace_back(key), texts.emplace_back(value)});
  }
  return builder.InternTextLabels(labels);
}

std::optional<Frame> ParseJavaFrame(absl::string_view line) {
  std::optional<Frame> frame = TakeFrameAddress(line);
  line = TrimLeft(line);
  if (!frame.has_value() || line.empty()) return std::nullopt;
  frame->name = line;
  if (const size_t open = line.rfind(" ("); open != line.npos && line.back() == ')') {
    frame->name = TrimRight(line.substr(0, open));
    const absl::string_view place = line.substr(open + 2, line.size() - open - 3);
    if (!ParseSourcePlace(place, *frame)) frame->file = place.substr(0, place.rfind(":-"));
  }
  return frame;
}

}  // namespace profconv::pprof_legacy
