#include "converters/formats/perf_script/grammar.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/perf/names.h"
#include "converters/text/gap.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

// perf right-aligns these, after one blank.
constexpr size_t kCommWidth = 16;
constexpr size_t kTidWidth = 5;
constexpr size_t kPeriodWidth = 10;
constexpr size_t kAddressWidth = 16;
constexpr int64_t kHighestTid = 4194304;

// Where the bracket opens that `text` ends in, or npos.
size_t OpeningBracket(absl::string_view text) {
  if (!absl::EndsWith(text, ")")) return text.npos;
  if (const size_t open = text.rfind('(');
      open != text.npos && text.find(')', open) + 1 == text.size())
    return open;
  int depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    depth += text[at] == ')' ? 1 : text[at] == '(' ? -1 : 0;
    if (depth == 0) return at;
  }
  return text.npos;
}

// Finds "315.415222:", the one thing in a head that a comm does not look like.
absl::string_view FindStamp(absl::string_view line) {
  for (size_t colon = line.find(':'); colon != line.npos; colon = line.find(':', colon + 1)) {
    if (colon + 1 < line.size() && !IsBlank(line[colon + 1])) continue;
    if (colon == 0 || !IsDigit(line[colon - 1])) continue;
    const absl::string_view word = LastWord(line.substr(0, colon + 1));
    absl::string_view rest = word;
    if (TakeShape(rest, "*.99*:") && rest.empty()) return word.substr(0, word.size() - 1);
  }
  return {};
}

// A quick test: whether as many bytes in a row as an address's field has are digits or blanks.
bool HasRoomForAddress(absl::string_view text) {
  const auto fits = [](char c) { return IsHexDigit(c) || IsBlank(c); };
  for (size_t start = 0; start + kAddressWidth <= text.size();) {
    size_t misfit = start + kAddressWidth;
    while (misfit > start && fits(text[misfit - 1])) --misfit;
    if (misfit == start) return true;
    start = misfit;
  }
  return false;
}

// Where the last address begins that is right-aligned in its field, or npos. It is the last since
// -F +addr puts the address of the data, and its symbol, before the instruction's.
size_t FindAlignedAddress(absl::string_view text) {
  size_t found = text.npos;
  if (!HasRoomForAddress(text)) return found;
  for (absl::string_view rest = text; !rest.empty();) {
    const size_t start = text.size() - rest.size();
    const absl::string_view word = TakeWord(rest);
    const size_t width = text.size() - rest.size() - start;
    if (width < kAddressWidth + (start > 0 ? 1 : 0) || word.size() > kAddressWidth || !IsHex(word))
      continue;
    // A bare number after a frame is one more field: a physical address, or a weight.
    if (found == text.npos || !rest.empty()) found = start;
  }
  return found;
}

bool IsId(absl::string_view word) { return IsDigits(word) || word == "-1"; }

bool IsEvent(absl::string_view word) {
  return word.size() > 1 && word.back() == ':' && !absl::EndsWith(word, "::");
}

bool TakeCpu(absl::string_view& text, Head& head) {
  absl::string_view rest = text;
  absl::string_view word = TakeLastWord(rest);
  if (!absl::ConsumePrefix(&word, "[") || !absl::ConsumeSuffix(&word, "]")) return false;
  if (IsDigits(word)) {
    head.cpu = word.substr(std::min(word.find_first_not_of('0'), word.size() - 1));
  } else if (word != "-01") {
    return false;
  }
  text = rest;
  return true;
}

bool TakeThread(absl::string_view& text, Head& head) {
  absl::string_view rest = text;
  const absl::string_view word = TakeLastWord(rest);
  const size_t slash = word.find('/');
  const absl::string_view tid = word.substr(slash + 1);
  if (!IsId(tid) || (slash != word.npos && !IsId(word.substr(0, slash)))) return false;
  head.tid = tid;
  if (slash != word.npos) head.pid = word.substr(0, slash);
  text = rest;
  return true;
}

// What the rest of a head says about its blanks.
enum class Spacing { kUnknown, kPerfs, kChanged };

// `after` is all that follows the time. Only the fields there that are padded can tell.
Spacing SpacingOf(absl::string_view after, const Head& head) {
  const auto width = static_cast<size_t>(FirstWord(after).end() - after.begin());
  if (head.period.has_value() && width <= kPeriodWidth) return Spacing::kChanged;
  const std::optional<FrameLine> frame = head.tail.empty() ? std::nullopt : ParseTail(head);
  return frame.has_value() && !HasAlignedAddress(head.tail) ? Spacing::kChanged : Spacing::kUnknown;
}

// Whether the number that `text` ends in is part of a comm such as "pool 2". perf pads a tid to
// five columns, so a narrower number is no tid, provided that the line has kept its padding.
bool EndsInComm(absl::string_view text, Spacing spacing) {
  text = TrimRight(text);
  const size_t digits = LastWord(text).size();
  const bool narrow =
      digits < kTidWidth && text.size() > digits + 1 && !IsBlank(text[text.size() - digits - 2]);
  if (!narrow || text.size() > kCommWidth) return false;
  if (spacing != Spacing::kUnknown) return spacing == Spacing::kPerfs;
  // The field is full, as perf prints it. But few names end in a number as large as a tid.
  return text.size() == kCommWidth && text[0] == ' ' && digits < 4;
}

// All that stands before the time, read from the right since the comm may hold anything.
void ParseOrigin(absl::string_view text, Spacing spacing, Head& head) {
  absl::string_view rest = text;
  absl::string_view word = TakeLastWord(rest);
  if (TakeShape(word, "99:99:99.*")) {  // -F +tod
    TakeLastWord(rest);
    text = rest;
  }
  rest = text;
  word = TakeLastWord(rest);
  const bool has_misc = !word.empty() && word.find_first_not_of("KUHGgMESp") == word.npos;
  if (has_misc && TakeCpu(rest, head)) {
    text = rest;
    TakeThread(text, head);
  } else if (has_misc && TakeThread(rest, head)) {
    text = rest;
  } else {
    TakeCpu(text, head);
    if (!EndsInComm(text, spacing)) TakeThread(text, head);
  }
  head.comm = Trim(text);
}

// With no time between them, only its padding or its neighbour tells a period from a tid.
void TakeUntimedPeriod(absl::string_view& text, Head& head) {
  absl::string_view rest = text;
  const absl::string_view word = TakeLastWord(rest);
  const std::optional<int64_t> number = ParseCount(word);
  if (!number.has_value()) return;
  const size_t width = rest.size() - TrimRight(rest).size() + word.size();
  const absl::string_view before = LastWord(rest);
  Head origin;
  absl::string_view unused = rest;
  const bool tid_is_before =
      TakeCpu(unused, origin) || (TakeThread(unused, origin) && !origin.pid.empty());
  if (width < kPeriodWidth && *number <= kHighestTid && !tid_is_before) {
    // "java 19983 250000" or "pool 2 9286"?
    head.guessed = IsDigits(before) && rest.size() == TrimRight(rest).size() + 1 && word.size() < 5;
    if (!IsDigits(before) || before.size() < 3) return;
    head.guessed = true;
  }
  head.period = number;
  text = rest;
}

void ParseAfterStamp(absl::string_view text, Head& head) {
  absl::string_view rest = text;
  const absl::string_view first = TakeWord(rest);
  const absl::string_view second = FirstWord(rest);
  const bool is_address = text.size() - rest.size() > kAddressWidth && !IsEvent(second);
  if (!is_address && (second.empty() || IsEvent(second) || IsHex(second) || second == "raw")) {
    head.period = ParseCount(first);
    if (head.period.has_value()) text = rest;
  }
  rest = text;
  absl::string_view event = TakeWord(rest);
  if (event == "raw")
    event = {event.data(), static_cast<size_t>(TakeWord(rest).end() - event.data())};
  if (IsEvent(event)) {
    head.event = event.substr(0, event.size() - 1);
    text = rest;
  }
  head.tail = text;
}

bool IsFieldName(absl::string_view word) {
  return word == "insn:" || word == "ilen:" || word == "IPC:" || absl::StartsWith(word, "ABI:");
}

// With no binary to end the frame, its offset does, or else the name of the next field.
absl::string_view WithoutLaterFields(absl::string_view tail) {
  for (absl::string_view rest = tail; !rest.empty();) {
    const absl::string_view word = TakeWord(rest);
    if (word.empty()) break;
    if (IsFieldName(word)) return tail.substr(0, word.data() - tail.data());
    if (perf::WithoutOffset(word) != word && !absl::StartsWith(TrimLeft(rest), "("))
      return tail.substr(0, rest.data() - tail.data());
  }
  return tail;
}

}  // namespace

std::optional<FrameLine> ParseFrame(absl::string_view line) {
  const absl::string_view address = TakeWord(line);
  if (address.size() > kAddressWidth || !IsHex(address)) return std::nullopt;
  FrameLine frame{.address = ParseAddress(address).value_or(0)};
  line = TrimRight(line);
  if (const size_t bracket = OpeningBracket(line);
      bracket != line.npos && IsBlank(line[bracket - 1]) && line.substr(bracket) != kCookie) {
    const absl::string_view inside = line.substr(bracket + 1, line.size() - bracket - 2);
    frame.inlined = inside == "inlined";
    // perf 3.0 prints nothing for what it does not know.
    if (inside.empty() && Trim(line.substr(0, bracket)).empty())
      return FrameLine{.address = frame.address, .symbol = kUnknown, .binary = kUnknown};
    if (!frame.inlined) frame.binary = perf::WithoutOffset(inside);
    line = line.substr(0, bracket);
  }
  frame.symbol = perf::WithoutOffset(Trim(line));
  return frame;
}

bool ParseSource(absl::string_view line, FrameLine& frame) {
  line = Trim(line);
  const bool inlined = absl::ConsumeSuffix(&line, " (inlined)");
  if (const size_t note = line.rfind(" (discriminator "); note != line.npos)
    line = line.substr(0, note);
  const size_t mark = line.find_last_of(":[");
  if (mark == line.npos) return false;
  absl::string_view number = line.substr(mark + 1);
  if (line[mark] == '[') {
    if (!absl::ConsumeSuffix(&number, "]") || !IsHex(number)) return false;
  } else {
    const std::optional<int64_t> row = ParseCount(number);
    if (!row.has_value() && number != "?") return false;
    if (line.substr(0, mark) != "??") frame.file = line.substr(0, mark);
    frame.line = row.value_or(0);
  }
  frame.inlined |= inlined;
  return true;
}

Head ParseHead(absl::string_view line) {
  Head head;
  head.stamp = FindStamp(line);
  if (const std::optional<Decimal> seconds = ParseDecimal(head.stamp))
    head.time = seconds->InBillionths().value_or(Head::kEndOfTime);
  if (head.time.has_value()) {
    const size_t start = head.stamp.data() - line.data();
    const absl::string_view after = line.substr(start + head.stamp.size() + 1);
    ParseAfterStamp(after, head);
    ParseOrigin(line.substr(0, start), SpacingOf(after, head), head);
    return head;
  }
  const size_t address = std::min(FindAlignedAddress(line), line.size());
  absl::string_view origin = line.substr(0, address);
  head.tail = line.substr(address);
  for (absl::string_view rest = origin; !rest.empty();) {
    const absl::string_view word = TakeWord(rest);
    // With no time to go by, "100:" is a column of some table.
    if (!IsEvent(word) || IsDigits(word.substr(0, word.size() - 1))) continue;
    origin = line.substr(0, word.data() - line.data());
    head.event = word.substr(0, word.size() - 1);
    head.tail = line.substr(origin.size() + word.size());
    break;
  }
  const size_t width = TrimRight(origin).size();
  TakeUntimedPeriod(origin, head);
  const bool padded = width - TrimRight(origin).size() > kPeriodWidth;
  ParseOrigin(origin, padded ? Spacing::kPerfs : Spacing::kUnknown, head);
  return head;
}

std::optional<FrameLine> ParseTail(const Head& head) {
  // A branch is followed by its target.
  absl::string_view tail = head.tail.substr(0, head.tail.find(" =>"));
  if (const size_t address = FindAlignedAddress(tail); address != tail.npos) {
    tail.remove_prefix(address);
  } else if (const absl::string_view word = FirstWord(tail);
             word.size() < 4 || std::none_of(word.begin(), word.end(), IsDigit)) {
    return std::nullopt;  // The text of a tracepoint may begin with "fd" or "0".
  }
  // Further fields may follow the binary.
  const size_t binary = std::min(tail.find(" (/"), tail.find(" (["));
  for (size_t end = tail.find(") ", binary); end != tail.npos; end = tail.find(") ", end + 1)) {
    if (OpeningBracket(tail.substr(0, end + 1)) == binary + 1)
      return ParseFrame(tail.substr(0, end + 1));
    if (end > binary + 4096) break;
  }
  return ParseFrame(binary == tail.npos ? WithoutLaterFields(tail) : tail);
}

bool HasStamp(absl::string_view line) { return !FindStamp(line).empty(); }

bool HasAlignedAddress(absl::string_view text) { return FindAlignedAddress(text) != text.npos; }

bool IsCommentOrBoundary(absl::string_view line) {
  if (!absl::StartsWith(TrimLeft(line), "#") && !IsBoundary(line)) return false;
  const Head head = ParseHead(line);
  const bool is_comment = absl::StartsWith(TrimLeft(line), "# ");
  return head.comm.size() > kCommWidth ||
         !(head.whole() || (!is_comment && head.distinct() && line[0] != '$'));
}

bool IsChainIndented(absl::string_view line) {
  if (absl::StartsWith(line, "\t")) return true;
  // A tab of two columns or more, then the address in its field. With no chain it ends at 17.
  const size_t address_end = IndentOf(line) + FirstWord(line).size();
  return absl::StartsWith(line, " ") && address_end >= kAddressWidth + 2;
}

bool IsTrailer(absl::string_view line) {
  const absl::string_view word = FirstWord(line);
  return IsFieldName(word) || word == "=>" ||
         (absl::StartsWith(word, "0x") && absl::StrContains(word, "/"));
}

}  // namespace profconv::perf_script
