#include "converters/formats/perf_script/record.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/common/perf/names.h"
#include "converters/text/gap.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

// Commit messages indent a head with a tab, as perf does a frame. This rejects a frame quickly.
bool IsIndentedHead(absl::string_view line) {
  const size_t colon = line.find(':');
  if (colon == line.npos || !IsDigit(line[colon - 1]) ||
      FirstWord(line).end() == line.begin() + kAddressEnd)
    return false;
  const Head head = ParseHead(line);
  return head.time.has_value() && !head.comm.empty() && !head.tid.empty();
}

bool EndsRecord(absl::string_view line) {
  if (line.empty()) return true;
  return line[0] == '\t' ? IsIndentedHead(line) || IsBoundary(line)
                         : IsBoundary(line) || ParseHead(line).distinct();
}

bool IsWrappedBinary(absl::string_view line) {
  line = TrimLeft(line);
  return absl::EndsWith(line, ")") &&
         (absl::StartsWith(line, "(/") || absl::StartsWith(line, "([") || line == "(inlined)");
}

// Mail wraps a frame before its binary, or at a blank in its name.
bool IsRestOfFrame(absl::string_view so_far, absl::string_view next) {
  if (ParseFrame(so_far)->closed()) return false;
  const size_t binary = std::min(next.rfind(" (/"), next.rfind(" (["));
  return IsWrappedBinary(next) || (binary != next.npos && next.back() == ')' && !EndsRecord(next) &&
                                   !AsChainFrame(next) && !ParseHead(next).time);
}

}  // namespace

std::optional<FrameLine> AsChainFrame(absl::string_view line) {
  std::optional<FrameLine> frame = ParseFrame(line);
  if (!frame.has_value()) return frame;
  if (line[0] == '\t') return IsIndentedHead(line) ? std::nullopt : frame;
  const Head head = ParseHead(line);
  if (head.distinct() ||
      (!head.tail.empty() && !(head.comm.empty() && head.tid.empty()) && head.event.empty())) {
    return std::nullopt;
  }
  if (frame->closed() || IsChainIndented(line)) return frame;
  // "add more tests", "2 warnings"
  const absl::string_view address = FirstWord(line);
  const bool is_number =
      address.size() >= 8 ||
      (address.size() >= 3 && std::any_of(address.begin(), address.end(), IsDigit));
  const bool has_offset = perf::WithoutOffset(line) != line;
  return is_number || has_offset || frame->symbol == "[unknown]" ? frame : std::nullopt;
}

void Record::Scan(LineReader& lines) {
  head = {};
  frames.clear();
  joined_.clear();
  damage = {};
  line_count = 0;
  const absl::string_view first = lines.Text();
  has_head = !AsChainFrame(first).has_value();
  // With -F ip,sym and no chains, each line is a record. With -F tid, a head looks like an address.
  const bool one_line =
      !has_head && first[0] == ' ' && IndentOf(first) + FirstWord(first).size() == kAddressEnd;
  if (one_line ||
      (first[0] != '\t' && absl::StartsWith(lines.Text(1), "\t") && !IsIndentedHead(lines.Text(1))))
    has_head = true;

  if (has_head) ScanHead(lines);
  if (!one_line) ScanFrames(lines);
  if (frames.empty()) {
    if (std::optional<FrameLine> frame = ParseTail(head)) {
      if (!EndsRecord(lines.Text(line_count)) && ParseSource(lines.Text(line_count), *frame))
        ++line_count;
      frames.push_back(*frame);
    }
  }
  if (IsTrailer(lines.Text(line_count))) ++line_count;
  if (!one_line) ScanRemains(lines);
}

void Record::ScanHead(LineReader& lines) {
  head = ParseHead(lines.Text());
  line_count = 1;
  const absl::string_view next = lines.Text(1);
  if (!head.time.has_value() || !head.event.empty() || !head.tail.empty() ||
      !absl::EndsWith(FirstWord(next), ":") || EndsRecord(next)) {
    return;
  }
  // Mail wrapped the head before its event, and perhaps again in its tail.
  head = ParseHead(joined_.emplace_back(absl::StrCat(lines.Text(), " ", next)));
  line_count = 2;
  if (!EndsRecord(lines.Text(2)) && !AsChainFrame(lines.Text(2)) && AsChainFrame(lines.Text(3)))
    ++line_count;
}

void Record::ScanFrames(LineReader& lines) {
  while (std::optional<FrameLine> frame = AsChainFrame(lines.Text(line_count))) {
    const size_t start = line_count++;
    if (!frame->closed() && !absl::StartsWith(lines.Text(line_count), "\t")) {
      JoinedLines whole = JoinWrapped(lines, start, IsRestOfFrame);
      line_count = start + whole.count;
      if (whole.count > 1) frame = ParseFrame(joined_.emplace_back(std::move(whole.text)));
    }
    const absl::string_view under = lines.Text(line_count);
    if (!absl::StartsWith(under, "\t") && !EndsRecord(under) && !AsChainFrame(under) &&
        ParseSource(under, *frame)) {
      ++line_count;
    }
    // Frames have binaries or not, all alike. Inlined ones never do.
    const auto has_binary = [](const FrameLine& other) { return !other.binary.empty(); };
    if (!frames.empty() && !frame->inlined && !frames.back().inlined &&
        has_binary(frames.back()) != has_binary(*frame)) {
      Damage("a frame is cut short", has_binary(*frame) ? start - 1 : start);
    }
    frames.push_back(*frame);
    if (frames.size() > kMaxStackFrames) return;
  }
}

// A line that is no frame ends the record. But if frames follow it, or it is indented like a frame,
// the record was interrupted, and is damaged.
void Record::ScanRemains(LineReader& lines) {
  const size_t intruder = line_count;
  const auto role_of = [](absl::string_view line) {
    if (EndsRecord(line)) return LineRole::kEnds;
    return line[0] == '\t' || AsChainFrame(line).has_value() ? LineRole::kResumes
                                                             : LineRole::kStray;
  };
  while (line_count <= kMaxStackFrames) {
    const std::optional<size_t> next = FindResumption(lines, line_count, role_of);
    if (!next.has_value()) break;
    line_count = *next + 1;
  }
  if (line_count > intruder) Damage("a line is not a frame", intruder);
}

void Record::Damage(absl::string_view what, size_t line) {
  if (!damage.empty()) return;
  damage = what;
  damaged_line = line;
}

}  // namespace profconv::perf_script
