// clang-format off
// Reads the stacks that DTrace prints for an aggregation, and those of bcc's tools.
//
//                 libc.so.1`memcpy+0x1a4               vfs_read
//                 cider`main+0x9e                      main
//                  17                                  -                cider (1234)
//                                                          17
//   text   = {header} {record}
//   record = [keys] {frame} [blank {frame}] ["-" comm "(" pid ")"] [keys] count
//   frame  = [address] [module "`"] name ["+0x" offset] | [module "`"] address
// clang-format on

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/formats/dtrace/record.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::dtrace {
namespace {

constexpr int64_t kNanosecondsPerMicrosecond = 1000;

// The last line that each tool prints before it starts to trace.
bool IsHeader(absl::string_view line) {
  switch (line[0]) {
    case 'C':
      return absl::StartsWith(line, "CPU ") && absl::EndsWith(line, "FUNCTION:NAME");
    case 'd':
      return absl::StartsWith(line, "dtrace: ") && absl::StrContains(line, " matched ");
    case 'S':
      return absl::StartsWith(line, "Sampling ") && absl::StrContains(line, " stack");
    case 'T':
      return absl::StartsWith(line, "Tracing ") &&
             (absl::StrContains(line, " stack") || absl::StrContains(line, " functions for "));
    default:
      return false;
  }
}

bool MayStart(absl::string_view line) { return IsHeader(line) || MayBeFrame(line); }

// How many lines of header and blanks there are from the current line on.
size_t HeaderLines(LineReader& lines) {
  size_t count = 0;
  for (bool after_columns = false; count <= kMaxStrayLines && lines.Peek(count); ++count) {
    const absl::string_view line = TrimLeft(lines.Text(count));
    const bool is_probe = after_columns && absl::StrContains(line, ':') && IsDigit(line[0]);
    if (!line.empty() && line != "^C" && !is_probe && !IsHeader(line)) break;
    after_columns = is_probe || absl::StartsWith(line, "CPU ");
  }
  return count;
}

// "dtrace: 12 aggregation drops on CPU 0", "WARNING: 3 stack traces could not be displayed."
std::optional<int64_t> ParseDrops(absl::string_view line) {
  const absl::string_view tool = TakeWord(line);
  const bool says_so = (tool == "dtrace:" && absl::StrContains(line, " drop")) ||
                       (tool == "WARNING:" && absl::StrContains(line, " stack traces "));
  return says_so ? ParseCount(FirstWord(line)) : std::nullopt;
}

// A long list of words is tried as a stack at its start, and not again at each of its lines.
bool WasTried(LineReader& lines, const Gap& gap) {
  return gap.other_lines > 2 && gap.last_number + 1 == lines.Peek()->number && MayBeFrame(gap.last);
}

bool HasFramesAndCount(const Record& record) {
  return !record.frames.empty() && record.count.has_value();
}

bool IsKernel(const Frame& root) {
  return root.binary == "unix" || root.binary == "genunix" || root.binary == "mach_kernel" ||
         root.binary == "vmlinux" || root.binary == "kernel" ||
         absl::StartsWith(root.binary, "kernel.");
}

class AggregationReader final : public SectionReader {
 public:
  explicit AggregationReader(const ReadContext& context) : context_(context) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (dump_.has_value()) {
      dump_->damage().SkipLines(gap);
    } else {
      Begin(lines, gap);
    }
    if (const std::optional<int64_t> drops = ParseDrops(lines.Text())) {
      dump_->builder().Declare("dropped", *drops);
      context_.diagnostics.Report(Code::kLostSamples, "the tracer says that it dropped stacks",
                                  lines.Peek()->number, lines.Text());
      lines.Advance();
      return absl::OkStatus();
    }
    const Record record = PeekRecord(lines, 0, Place::kAfterRecord);
    absl::Status status = Add(record, lines);
    lines.Advance(record.lines);
    return status;
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = TrimLeft(lines.Text());
    if (gap.has_boundary || IsHeader(line)) return false;
    if (ParseDrops(line).has_value()) return true;
    const bool indented = IsBlank(lines.Text()[0]);
    const bool near = gap.other_lines <= static_cast<int64_t>(kMaxStrayLines);
    if ((!indented && !MayBeFrame(line)) || (!near && WasTried(lines, gap))) return false;
    const Record record = PeekRecord(lines, 0, near ? Place::kAfterRecord : Place::kInOtherText);
    if (record.proven || (near && indented && HasFramesAndCount(record))) return true;
    // What is left is an empty stack, or one that is cut.
    const bool ends = record.count.has_value() || lines.Peek(record.lines) == nullptr;
    return gap.other_lines == 0 && record.strays.empty() && (indented || IsDigits(line)) && ends;
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    ASSIGN_OR_RETURN(Profile profile, std::move(*dump_).Finish());
    if (!has_frames_) return NoSamplesError(0, "no count has a stack before it");
    return profile;
  }

 private:
  void Begin(LineReader& lines, const Gap& gap) {
    // offcputime adds up microseconds, and only its header says so.
    if (absl::StrContains(lines.Text(), " time (us) ")) {
      dump_.emplace(context_, ir::SampleType::UNKNOWN, "time", "nanoseconds");
      factor_ = kNanosecondsPerMicrosecond;
    } else {
      dump_.emplace(context_);
    }
    if (IsDigits(gap.last) && !gap.ends_at_boundary) {
      context_.diagnostics.Report(Code::kSkippedLines,
                                  "skipped a count whose stack is not readable", gap.last_number,
                                  gap.last);
    }
    for (size_t count = HeaderLines(lines); count > 0; --count, lines.Advance()) {
      if (!lines.Text().empty()) dump_->builder().AddHeaderLine(lines.Text());
    }
  }

  absl::Status Add(const Record& record, LineReader& lines) {
    const Line& first = *lines.Peek();
    int64_t weight = 0;
    if (!record.count.has_value() || __builtin_mul_overflow(*record.count, factor_, &weight)) {
      dump_->Drop(first, "its stack has no count that can be read");
      return absl::OkStatus();
    }
    for (const size_t stray : record.strays) {
      context_.diagnostics.Report(Code::kSkippedLines, "skipped a line inside a stack",
                                  lines.Peek(stray)->number, lines.Text(stray));
    }
    // An aggregation is sorted by its counts, in either direction.
    const int64_t last = std::exchange(last_weight_, weight);
    const int direction = last < 0 || weight == last ? 0 : weight > last ? 1 : -1;
    has_frames_ |= !record.frames.empty();
    if (direction_ == 0) direction_ = direction;
    if (direction == -direction_ && direction != 0) {
      context_.diagnostics.Report(Code::kUnlikeWeights,
                                  "the counts start anew, so the text may hold several "
                                  "aggregations or repeats of one; all are added up",
                                  first.number);
    }
    const size_t half = record.second_half;
    const bool user_first =
        half > 0 && IsKernel(record.frames.back()) && !IsKernel(record.frames[half - 1]);
    for (size_t i = 0; i < record.frames.size(); ++i) {
      if (user_first && i == half) dump_->StartCallees();
      if (record.frames[i].name == kNotShown) {
        dump_->AddHidden(first.number);
      } else {
        dump_->AddFrame(record.frames[i]);
      }
    }
    ASSIGN_OR_RETURN(const LabelSetId labels, LabelsOf(record, first.number));
    return dump_->Keep(first.number, labels, weight);
  }

  // DTrace does not name the keys, and parts them with several blanks. The first that is no number
  // is nearly always execname.
  absl::StatusOr<LabelSetId> LabelsOf(const Record& record, int64_t line) {
    std::vector<absl::string_view> keys;
    for (const absl::string_view text : record.keys) {
      for (const absl::string_view key : absl::StrSplit(text, "  ", absl::SkipWhitespace())) {
        if (keys.size() == kMaxLabels) return TooManyLabelsError(line);
        keys.push_back(Trim(key));
      }
    }
    std::vector<std::string> names(keys.size());
    std::vector<TextLabel> labels = {{kCommLabel, record.comm}, {kPidLabel, record.pid}};
    for (size_t i = 0; i < keys.size(); ++i) {
      if (labels[0].text.empty() && !IsDigits(keys[i])) {
        labels[0].text = keys[i];
      } else {
        labels.push_back({names[i] = absl::StrCat("key", i + 1), keys[i]});
      }
    }
    return dump_->builder().InternTextLabels(labels);
  }

  const ReadContext& context_;
  std::optional<StackDump> dump_;  // The first line settles its sample type.
  int64_t factor_ = 1;
  int64_t last_weight_ = -1;
  int direction_ = 0;
  bool has_frames_ = false;
};

Match Detect(LineReader& lines, const Gap& gap) {
  const absl::string_view line = lines.Text();
  const bool has_header = IsHeader(TrimLeft(line));
  if (!has_header && ((!IsBlank(line[0]) && !absl::StrContains(line, '`')) || WasTried(lines, gap)))
    return Match::kNo;
  const size_t start = has_header ? HeaderLines(lines) : 0;
  if (lines.Peek(start) == nullptr) return Match::kNo;
  const Record record =
      PeekRecord(lines, start, has_header ? Place::kAfterRecord : Place::kInOtherText);
  if (!record.count.has_value()) return Match::kNo;
  if (record.proven || (has_header && (record.strays.empty() || HasFramesAndCount(record))))
    return Match::kCertain;
  // Frames with modules and no offsets are proof only in numbers.
  const auto in_module = [](const Frame& frame) { return !frame.binary.empty(); };
  if (record.frames.size() > 1 &&
      std::all_of(record.frames.begin(), record.frames.end(), in_module))
    return Match::kLikely;
  return record.frames.size() > 1 && record.strays.empty() ? Match::kPossible : Match::kNo;
}

}  // namespace
}  // namespace profconv::dtrace

namespace profconv {

Format DtraceFormat() {
  return {.name = "dtrace",
          .alias = "bcc",
          .description = "stacks with counts, of DTrace or bcc's tools",
          .reader = TextReader{.detect = dtrace::Detect,
                               .open = OpenSectionWith<dtrace::AggregationReader>,
                               .may_start = dtrace::MayStart,
                               .streams = true}};
}

}  // namespace profconv
