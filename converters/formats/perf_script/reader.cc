#include "converters/formats/perf_script/reader.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/records/damage.h"
#include "converters/formats/perf_script/block_parser.h"
#include "converters/formats/perf_script/record.h"
#include "converters/formats/perf_script/recording.h"
#include "converters/formats/perf_script/writer.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

// How far to look for the first head, where a text starts in the middle of a record.
constexpr size_t kHeadSearchLines = 512;

// The lines of --show-task-events and the like, which are no samples.
bool IsSideBand(absl::string_view line) {
  const absl::string_view tail = ParseHead(line).tail;
  const size_t mark = line.find("PERF_RECORD_");
  return mark != line.npos && (tail.empty() || line.data() + mark <= TrimLeft(tail).data());
}

// A frame that prose or a disassembly would not be taken for.
bool IsTellingFrame(absl::string_view line) {
  const std::optional<FrameLine> frame = AsChainFrame(line);
  if (!frame.has_value()) return false;
  return frame->inlined || absl::StartsWith(frame->binary, "/") ||
         absl::StartsWith(frame->binary, "[") ||
         (IsChainIndented(line) &&
          line.size() - TrimLeft(line).size() + FirstWord(line).size() >= 17);
}

// A line that is a whole record, with its frame at its end.
bool IsOneLineRecord(absl::string_view line) {
  const std::optional<FrameLine> frame = ParseTail(ParseHead(line));
  if (!frame.has_value()) return false;
  return frame->symbol.empty() ? absl::StartsWith(line, " ") && line.size() > 16
                               : !IsDigit(frame->symbol[0]);
}

bool StartsWithoutHeads(LineReader& lines) {
  for (size_t ahead = 0; ahead < kHeadSearchLines && lines.Peek(ahead) != nullptr; ++ahead) {
    const absl::string_view line = lines.Text(ahead);
    if (IsBoundary(line)) break;
    if (!line.empty() && !AsChainFrame(line) && ParseHead(line).distinct()) return false;
  }
  return true;
}

class ScriptReader final : public SectionReader {
 public:
  explicit ScriptReader(const ReadContext& context)
      : diagnostics_(context.diagnostics),
        damage_(context.diagnostics),
        recording_(context.NewBuilder()) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (started_) {
      damage_.SkipLines(gap);
    } else {
      for (const std::string& line : gap.comments) recording_.builder().AddHeaderLine(line);
    }
    if (IsSideBand(lines.Text())) {
      ReadSideBand(*lines.Peek());
      started_ = true;
      lines.Advance();
      return absl::OkStatus();
    }
    record_.Scan(lines);
    if (!started_) headless_ = !record_.has_head && StartsWithoutHeads(lines);
    started_ = true;
    RETURN_IF_ERROR(AddRecord(lines));
    lines.Advance(record_.line_count);
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    if (gap.has_boundary || TrimLeft(line)[0] == '#' || IsBoundary(line)) return false;
    if (IsSideBand(line)) return true;
    const Head head = ParseHead(line);
    if (head.time.has_value()) {
      // A title such as "After:", or any text and a time that goes back, begins another recording.
      return gap.other_lines == 0 ||
             (*head.time >= recording_.last_time() && !absl::EndsWith(gap.last, ":"));
    }
    if (IsTellingFrame(line)) return gap.other_lines == 0 || !headless_;
    if (layout_.has_time) return IsTellingFrame(lines.Text(1));
    if (!head.event.empty() && recording_.HasEvent(head.event)) return true;
    if (head.distinct() && head.tail.empty() && gap.other_lines == 0) return true;
    return IsTellingFrame(lines.Text(1)) ||
           (gap.other_lines == 0 && (IsOneLineRecord(line) || AsChainFrame(lines.Text(1))));
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    RETURN_IF_ERROR(damage_.Check(recording_.records()));
    return recording_.Finish();
  }

  std::unique_ptr<BlockParser> NewBlockParser() override {
    return headless_ ? nullptr : MakeBlockParser(layout_, recording_);
  }

 private:
  void ReadSideBand(const Line& line) {
    const std::optional<int64_t> lost = ParseCount(LastWord(line.text));
    if (!absl::StrContains(line.text, "PERF_RECORD_LOST") || !lost.has_value()) return;
    recording_.builder().Declare("lost", *lost);
    diagnostics_.Report(Code::kLostSamples, "perf lost events while recording", line.number,
                        line.text);
  }

  // What is wrong with the record that only its neighbours show.
  absl::string_view Mismatch(LineReader& lines) const {
    const Head& head = record_.head;
    if (!record_.has_head) return headless_ ? "" : "its head is missing";
    if (recording_.records() == 0) return "";
    if (layout_.has_time && !head.time.has_value()) return "its head has no time";
    if (layout_.has_event && head.event.empty()) return "its head has no event";
    if (!lines.Peek(record_.line_count - 1)->unterminated) return "";
    const bool open = record_.frames.empty()
                          ? layout_.has_frames
                          : layout_.has_binaries && !record_.frames.back().closed();
    return open || (!layout_.has_frames && !layout_.has_event) ? "the input ends inside it" : "";
  }

  absl::Status AddRecord(LineReader& lines) {
    const Line& first = *lines.Peek();
    const Head& head = record_.head;
    if (record_.frames.size() > kMaxStackFrames) return TooDeepError(first.number);
    if (!record_.damage.empty()) {
      damage_.SkipRecord(*lines.Peek(record_.damaged_line), record_.damage);
      return absl::OkStatus();
    }
    if (const absl::string_view mismatch = Mismatch(lines); !mismatch.empty()) {
      damage_.SkipRecord(first, mismatch);
      return absl::OkStatus();
    }
    if (head.guessed) {
      diagnostics_.Report(Code::kGuessedStructure,
                          "with no time in the head, a period and a tid look alike", first.number,
                          first.text);
    }
    if (recording_.records() == 0) {
      layout_.has_time = head.time.has_value();
      layout_.has_event = !head.event.empty();
    }
    const Recording::Origin origin = recording_.InternOrigin(head);
    StackId stack = 0;
    for (auto frame = record_.frames.rbegin(); frame != record_.frames.rend(); ++frame) {
      stack = recording_.builder().Push(stack, recording_.InternFrame(*frame));
      layout_.has_frames = true;
      layout_.has_binaries |= !frame->binary.empty();
    }
    if (recording_.Add(origin, stack, head.time, head.period.value_or(1))) return absl::OkStatus();
    return InputError(first.number, recording_.builder().status().message());
  }

  Diagnostics& diagnostics_;
  DamageLog damage_;
  Recording recording_;
  Record record_;
  Layout layout_;
  bool started_ = false;
  bool headless_ = false;  // -F ip,sym prints no heads.
};

}  // namespace

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = lines.Text();
  if (TrimLeft(line)[0] == '#' || IsBoundary(line)) return Match::kNo;
  const absl::string_view next = lines.Text(1);
  if (IsChainIndented(line) && IsTellingFrame(line)) return Match::kLikely;
  const Head head = ParseHead(line);
  if (head.time.has_value()) {
    // Mail may have wrapped the head before its event.
    const bool has_event =
        !head.event.empty() || (head.period && absl::EndsWith(FirstWord(next), ":"));
    const bool whole = has_event && !head.tid.empty();
    if (whole || IsSideBand(line) || IsTellingFrame(next)) return Match::kCertain;
    const bool repeats = ParseHead(next).time.has_value() &&
                         (!head.event.empty() || !head.tid.empty() || IsOneLineRecord(line));
    return repeats ? Match::kLikely : Match::kPossible;
  }
  if (IsTellingFrame(next) && !IsTellingFrame(line) && (head.distinct() || IsChainIndented(next))) {
    // Prose may stand above a dump that has no heads, or whose first was cut off.
    const bool plausible = !head.tid.empty() || !head.event.empty() || head.period.has_value() ||
                           head.comm.size() <= 15;
    return plausible ? Match::kLikely : Match::kNo;
  }
  if (head.distinct() && AsChainFrame(next) && AsChainFrame(lines.Text(2))) return Match::kLikely;
  if (IsOneLineRecord(line)) {
    const absl::string_view binary = ParseTail(head)->binary;
    const bool repeats =
        absl::StartsWith(line, " ") && IsOneLineRecord(next) && IsOneLineRecord(lines.Text(2));
    return repeats || absl::StartsWith(binary, "/") || absl::StartsWith(binary, "[")
               ? Match::kLikely
               : Match::kPossible;
  }
  if (!head.distinct()) return Match::kNo;
  const auto is_alike = [&](size_t ahead) {
    const Head other = ParseHead(lines.Text(ahead));
    return other.distinct() && other.event == head.event && other.tail.empty();
  };
  return is_alike(1) && is_alike(2) && is_alike(3) ? Match::kLikely : Match::kPossible;
}

std::unique_ptr<SectionReader> Open(const ReadContext& context) {
  return std::make_unique<ScriptReader>(context);
}

}  // namespace profconv::perf_script

namespace profconv {

Format PerfScriptFormat() {
  return {.name = "perf-script",
          .description = "the text of `perf script`, or of simpleperf's report_sample.py",
          .input_extensions = {".perf", ".script"},
          .reader =
              TextReader{.detect = perf_script::Detect, .open = perf_script::Open, .streams = true},
          .writer = Writer{.needs = {.order = true,
                                     .addresses = true,
                                     .binaries = true,
                                     .threads = true,
                                     .cpus = true},
                           .keeps = {.callers = true,
                                     .types = Keeps::Types::kAll,
                                     .labels = {"comm", "pid", "tid", "cpu"},
                                     .times = true,
                                     .binaries = true},
                           .write = perf_script::Write}};
}

}  // namespace profconv
