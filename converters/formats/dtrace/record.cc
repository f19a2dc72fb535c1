#include "converters/formats/dtrace/record.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/perf/names.h"
#include "converters/text/gap.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::dtrace {
namespace {

// The kernel gives bcc 127 frames for each half. DTrace's stacks may be as deep as its user asks,
// so their frames do not count here.
constexpr size_t kMaxRecordLines = 4096;
constexpr size_t kMaxIdleLines = 2 * kMaxStrayLines;
constexpr size_t kAddressDigits = 16;  // In the column that bcc's -a adds.

bool HasAddressColumn(absl::string_view text) {
  return text.size() > kAddressDigits && text[kAddressDigits] == ' ' && IsHex(FirstWord(text)) &&
         FirstWord(text).size() >= kAddressDigits / 4;
}

// module`name, and not Markdown's `code` or the `quotes' of old manuals.
bool HasModule(absl::string_view text) {
  const size_t tick = text.rfind('`');
  return tick != text.npos && tick > 0 && tick + 1 < text.size() && text[0] != '`' &&
         !IsBlank(text[text.find('`') - 1]) && !IsBlank(text[tick + 1]);
}

Frame ParseFrame(absl::string_view text) {
  Frame frame;
  if (HasAddressColumn(text)) frame.address = ParseAddress(TakeWord(text)).value_or(0);
  text = TrimLeft(text);
  if (const size_t tick = text.rfind('`'); HasModule(text)) {
    frame.binary = text.substr(0, tick);
    text.remove_prefix(tick + 1);
  }
  text = perf::WithoutOffset(text);
  // Under Python 3, some of bcc's tools print names as bytes: b'vfs_read'.
  if (absl::StartsWith(text, "b'") && text.size() > 3 && text.back() == '\'')
    text = text.substr(2, text.size() - 3);
  if (absl::StartsWith(text, "0x") && ParseAddress(text).has_value()) {
    frame.address = *ParseAddress(text);
  } else {
    frame.name = absl::StartsWith(text, "[Missed ") ? kNotShown : text;
  }
  return frame;
}

// "-   cider (1234)" of profile and offcputime, or "cider [1234]" of stackcount.
bool TakeProcess(absl::string_view text, bool dashed, Record& record) {
  if (dashed && TakeWord(text) != "-") return false;
  absl::string_view pid = TakeLastWord(text);
  if (!absl::ConsumePrefix(&pid, dashed ? "(" : "[") ||
      !absl::ConsumeSuffix(&pid, dashed ? ")" : "]") || !IsDigits(pid))
    return false;
  record.comm = Trim(text);
  record.pid = pid;
  return true;
}

class RecordParser {
 public:
  RecordParser(LineReader& lines, size_t ahead, Place place)
      : lines_(lines), place_(place), start_(ahead), at_(ahead) {}

  Record Run() && {
    for (; !record_.count.has_value() && at_ - start_ - sure_frames_ < kMaxRecordLines; ++at_) {
      const Line* line = lines_.Peek(at_);
      if (line == nullptr || IsBoundary(line->text) || !ReadLine(line->text)) break;
    }
    record_.lines = at_ - start_;
    return std::move(record_);
  }

 private:
  // False if the record cannot go on.
  bool ReadLine(absl::string_view line) {
    const absl::string_view text = TrimLeft(line);
    const size_t indent = IndentOf(line);
    const bool has_frames = !record_.frames.empty();
    if (text.empty()) {
      if (has_frames) record_.second_half = record_.frames.size();
      return ++idle_lines_ <= kMaxIdleLines;
    }
    if (IsDigits(text) && (has_frames || !FramesFollow(indent))) {
      record_.count = ParseCount(text);
      return record_.count.has_value();
    }
    if (TakeProcess(text, true, record_)) {
      record_.proven |= IsDigits(TrimLeft(lines_.Text(at_ + 1)));
    } else if (HasModule(text)) {
      record_.proven |= absl::StrContains(text, "+0x") || absl::StrContains(text, "`0x");
      if (record_.proven && sure_frames_ < kMaxStackFrames && MayBeFrame(text)) ++sure_frames_;
      AddFrame(text, indent);
    } else if (!has_frames && IsKeyBeforeFrames(indent)) {
      record_.keys.push_back(text);
    } else if (has_frames && indent > 0 && indent < frame_indent_) {
      TakeKeyAfterFrames(text, indent);
    } else if (IsBareFrame(text, indent)) {
      if (text != "--") AddFrame(text, indent);  // bcc's -d puts "--" between the halves.
    } else if (!TakeProcess(text, false, record_)) {
      record_.strays.push_back(at_);
      return IsSure() && ++idle_lines_ <= kMaxIdleLines;
    }
    return true;
  }

  bool IsSure() const { return place_ == Place::kAfterRecord || record_.proven; }

  // A frame with no module is known by its indentation. A paste may have lost that throughout.
  bool IsBareFrame(absl::string_view text, size_t indent) {
    if (!record_.frames.empty() && indent != frame_indent_) return false;
    if (indent > 0) return IsSure() || MayBeFrame(text);
    const absl::string_view next = lines_.Text(at_ + (lines_.Text(at_ + 1).empty() ? 2 : 1));
    return MayBeFrame(text) && IndentOf(next) == 0;
  }

  // DTrace indents a stack further than the keys before it.
  bool FramesFollow(size_t indent, size_t ahead = 1) {
    const absl::string_view next = TrimLeft(lines_.Text(at_ + ahead));
    return indent > 0 && IndentOf(lines_.Text(at_ + ahead)) > indent &&
           (HasModule(next) || absl::StartsWith(next, "0x"));
  }

  // An empty stack prints as a blank line, so a key may have only that and the count below it.
  bool IsKeyBeforeFrames(size_t indent) {
    constexpr size_t kFarRight = 8;  // bcc indents a count by at most 4 more than its frames.
    size_t ahead = 1;
    while (ahead < 3 && lines_.Text(at_ + ahead).empty()) ++ahead;
    const absl::string_view next = lines_.Text(at_ + ahead);
    return FramesFollow(indent, ahead) ||
           (indent > 0 && IsDigits(TrimLeft(next)) && IndentOf(next) >= indent + kFarRight);
  }

  // The count shares the line of the last key, unless another stack follows.
  void TakeKeyAfterFrames(absl::string_view text, size_t indent) {
    if (!FramesFollow(indent)) {
      record_.count = ParseCount(LastWord(text));
      if (record_.count.has_value()) TakeLastWord(text);
    }
    record_.keys.push_back(Trim(text));
  }

  void AddFrame(absl::string_view text, size_t indent) {
    if (record_.frames.empty()) frame_indent_ = indent;
    record_.frames.push_back(ParseFrame(text));
  }

  LineReader& lines_;
  const Place place_;
  const size_t start_;
  size_t at_;
  Record record_;
  size_t frame_indent_ = 0;
  size_t sure_frames_ = 0;  // Those with a module, in a record that is proven.
  size_t idle_lines_ = 0;   // Blank and stray ones.
};

}  // namespace

Record PeekRecord(LineReader& lines, size_t ahead, Place place) {
  return RecordParser(lines, ahead, place).Run();
}

bool MayBeFrame(absl::string_view line) {
  switch (line.back()) {
    case '.':
    case ',':
    case ';':
    case ':':
    case '{':
      return false;
    case ')':
    case ']':
      return true;
    default:
      return line[0] != '^' && (!absl::StrContains(line, ' ') || absl::StrContains(line, '`') ||
                                HasAddressColumn(line) || absl::EndsWith(line, " const"));
  }
}

}  // namespace profconv::dtrace
