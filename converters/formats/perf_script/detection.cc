#include "converters/formats/perf_script/detection.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "converters/common/perf/names.h"
#include "converters/formats/perf_script/record.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

// The kernel cuts a thread's name at this length.
constexpr size_t kLongestComm = 15;

bool HasPathOrBracket(const FrameLine& frame) {
  return frame.inlined || absl::StartsWith(frame.binary, "/") ||
         absl::StartsWith(frame.binary, "[");
}

// A frame that is proof by itself: "f = open(path)" and "0 0 0 0" are indented deeply too.
bool IsCertainFrame(absl::string_view line) {
  if (!IsTellingFrame(line)) return false;
  const FrameLine frame = *AsChainFrame(line);
  const absl::string_view address = FirstWord(line);
  const bool is_number =
      address.size() >= 3 && std::any_of(address.begin(), address.end(), IsDigit);
  if (HasPathOrBracket(frame)) return is_number || frame.symbol == kUnknown;
  if (absl::StrContains(frame.symbol, ": ")) return false;  // The registers of a crash.
  // With no binary, only perf's own layout will do, and a symbol that is not an expression.
  const bool aligned = line[0] == '\t' && FirstWord(line).end() == line.begin() + kAddressEnd;
  return (aligned || perf::WithoutOffset(line) != line || address.size() >= 12) && is_number &&
         (frame.symbol.empty() ||
          (!IsDigit(frame.symbol[0]) && !absl::StrContains(frame.symbol, "  ")));
}

// Whether the current line starts a chain of frames that has no head, and that ends as a chain
// does.
bool StartsBareChain(LineReader& lines) {
  constexpr size_t kFramesSearched = 256;
  size_t certain = 0;
  size_t count = 0;
  for (; count < kFramesSearched && AsChainFrame(lines.Text(count)).has_value(); ++count)
    certain += IsCertainFrame(lines.Text(count)) ? 1 : 0;
  if (certain * 2 <= count) return false;
  if (AsChainFrame(lines.Text())->closed()) return true;
  const absl::string_view after = lines.Text(count);
  const bool ends =
      count == kFramesSearched || after.empty() || IsBoundary(after) || ParseHead(after).distinct();
  return ends && (count > 1 || lines.Text()[0] == '\t');
}

// perf prints microseconds, or with --ns nanoseconds.
bool HasPerfsStamp(const Head& head) {
  const size_t decimals = head.stamp.size() - head.stamp.find('.') - 1;
  return head.time.has_value() && (decimals == 6 || decimals == 9);
}

// Whether a head has an event as only perf prints one. A log may well say "epoch 1 0.693147: loss:
// 5".
bool HasPerfsEvent(const Head& head) {
  if (head.event.empty()) return false;
  const bool has_modifier_or_group = head.event.find_first_of(":/") != head.event.npos;
  return head.period.has_value() || has_modifier_or_group || !head.cpu.empty() ||
         Trim(head.tail).empty() || ParseTail(head).has_value();
}

Match DetectAtTimedHead(LineReader& lines, const Head& head) {
  const absl::string_view line = lines.Text();
  const absl::string_view next = lines.Text(1);
  if (IsSideBand(line) || IsCertainFrame(next)) return Match::kCertain;
  if (!HasPerfsStamp(head)) {
    const std::optional<FrameLine> frame = ParseTail(head);
    const bool has_frame = IsTellingFrame(next) || (frame.has_value() && HasPathOrBracket(*frame));
    return has_frame && !head.event.empty() ? Match::kLikely : Match::kPossible;
  }
  // Mail may have wrapped the head before its event.
  const bool has_event =
      HasPerfsEvent(head) || (head.period && absl::EndsWith(FirstWord(next), ":"));
  if ((has_event && !head.tid.empty()) || IsTellingFrame(next)) return Match::kCertain;
  const bool has_no_text = head.event.empty() && !head.tid.empty() && Trim(head.tail).empty();
  const bool repeats =
      ParseHead(next).time.has_value() && (has_event || has_no_text || IsOneLineRecord(line));
  return repeats ? Match::kLikely : Match::kPossible;
}

Match DetectAtOneLineRecord(LineReader& lines, const Head& head) {
  const FrameLine frame = *ParseTail(head);
  const auto is_aligned_record = [&](size_t ahead) {
    const absl::string_view line = lines.Text(ahead);
    if (!absl::StartsWith(line, " ") || !IsOneLineRecord(line)) return false;
    const Head other = ParseHead(line);
    const FrameLine own = *ParseTail(other);
    // Code and tables have small numbers, and text after them that is no symbol.
    return HasAlignedAddress(other.tail) && own.address >= 0x1000 &&
           other.comm.size() <= kLongestComm &&
           (own.symbol.empty() ? !IsDigits(LastWord(line))
                               : own.symbol.find_first_of("=|\t") == own.symbol.npos &&
                                     !absl::StrContains(own.symbol, ": "));
  };
  const bool has_binary =
      HasPathOrBracket(frame) && frame.address >= 0x100 && head.comm.size() <= kLongestComm;
  return has_binary || (is_aligned_record(0) && is_aligned_record(1) && is_aligned_record(2))
             ? Match::kLikely
             : Match::kPossible;
}

bool StartsWithAddress(absl::string_view line) {
  line = TrimLeft(line);
  const char* end = std::find_if_not(line.begin(), line.end(), IsHexDigit);
  return end != line.begin() && (end == line.end() || IsBlank(*end));
}

// As a time and an event are.
bool HasWordWithColon(absl::string_view line) {
  for (size_t colon = line.find(':'); colon != line.npos; colon = line.find(':', colon + 1)) {
    if (colon + 1 == line.size() || IsBlank(line[colon + 1])) return true;
  }
  return false;
}

// A quick test, since every line of a log comes here: a head has a colon, and a frame an address.
bool MayBeHeadOrFrame(absl::string_view line, absl::string_view next) {
  if (StartsWithAddress(next) || line.back() == ':') return true;
  if (!IsBlank(line[0]) && line.back() != ')') return HasStamp(line);
  return StartsWithAddress(line) || HasWordWithColon(line) || HasAlignedAddress(line);
}

}  // namespace

bool IsSideBand(absl::string_view line) {
  const size_t mark = line.find("PERF_RECORD_");
  if (mark == line.npos) return false;
  const absl::string_view tail = ParseHead(line).tail;
  return tail.empty() || line.data() + mark <= TrimLeft(tail).data();
}

bool IsTellingFrame(absl::string_view line) {
  const std::optional<FrameLine> frame = AsChainFrame(line);
  if (!frame.has_value()) return false;
  return HasPathOrBracket(*frame) ||
         (IsChainIndented(line) && FirstWord(line).end() >= line.begin() + kAddressEnd);
}

bool IsOneLineRecord(absl::string_view line) {
  const std::optional<FrameLine> frame = ParseTail(ParseHead(line));
  if (!frame.has_value()) return false;
  return frame->symbol.empty() ? absl::StartsWith(line, " ") && line.size() >= kAddressEnd
                               : !IsDigit(frame->symbol[0]);
}

bool IsRecord(absl::string_view line) {
  if (line.empty()) return false;
  if (line[0] == '\t') {
    const std::optional<FrameLine> frame = AsChainFrame(line);
    if (frame.has_value()) return frame->closed();
  }
  if (!HasStamp(line)) return false;
  const Head head = ParseHead(line);
  // Markup at the end of a line would be taken for the text of a tracepoint.
  return head.whole() && line.back() != '>' &&
         (!absl::StrContains(line, "=20") || !absl::EndsWith(line, " =20"));
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = lines.Text();
  const absl::string_view next = lines.Text(1);
  if (!MayBeHeadOrFrame(line, next) || IsCommentOrBoundary(line)) return Match::kNo;
  if (IsChainIndented(line) && IsTellingFrame(line))
    return StartsBareChain(lines) ? Match::kLikely : Match::kPossible;
  const Head head = ParseHead(line);
  if (head.time.has_value()) return DetectAtTimedHead(lines, head);
  if (IsCertainFrame(next) && !IsTellingFrame(line) && (head.distinct() || IsChainIndented(next))) {
    // Prose may stand above a dump that has no heads, or whose first head was cut off.
    const bool plausible = !head.tid.empty() || !head.event.empty() || head.period.has_value() ||
                           head.comm.size() <= kLongestComm;
    return plausible && (next[0] == '\t' || AsChainFrame(next)->closed() || head.distinct())
               ? Match::kLikely
               : Match::kNo;
  }
  if (head.distinct() && Trim(head.tail).empty() && AsChainFrame(next) &&
      AsChainFrame(lines.Text(2)))
    return Match::kLikely;
  if (IsOneLineRecord(line)) return DetectAtOneLineRecord(lines, head);
  if (!head.distinct() || !head.tail.empty()) return Match::kNo;
  const auto is_alike = [&](size_t ahead) {
    const Head other = ParseHead(lines.Text(ahead));
    return other.distinct() && other.event == head.event && other.tail.empty();
  };
  return is_alike(1) && is_alike(2) && is_alike(3) ? Match::kLikely : Match::kPossible;
}

}  // namespace profconv::perf_script
