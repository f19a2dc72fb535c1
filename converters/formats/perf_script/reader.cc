// Reads the text of `perf script`, whose lines grammar.h describes.

#include <memory>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/formats/perf_script/block_parser.h"
#include "converters/formats/perf_script/deferred.h"
#include "converters/formats/perf_script/detection.h"
#include "converters/formats/perf_script/record.h"
#include "converters/formats/perf_script/recording.h"
#include "converters/formats/perf_script/writer.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_script {
namespace {

// How far to look for the first head, where a text starts in the middle of a record.
constexpr size_t kHeadSearchLines = 512;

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
      : diagnostics_(context.diagnostics), damage_(context.diagnostics), recording_(context) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (started_) {
      damage_.SkipLines(gap);
      diagnostics_.Report(Code::kOtherText, "passed over a comment between records", 0,
                          gap.comments.empty() ? "" : gap.comments.front(),
                          std::ssize(gap.comments));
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
    if (gap.has_boundary || IsCommentOrBoundary(line)) return false;
    if (IsSideBand(line)) return true;
    const Head head = ParseHead(line);
    if (head.time.has_value()) {
      // A title such as "After:", or any text and a time that goes back, begins another recording.
      return gap.other_lines == 0 ||
             ((*head.time >= recording_.last_time() || *head.time == Head::kEndOfTime) &&
              !absl::EndsWith(gap.last, ":"));
    }
    if (IsTellingFrame(line)) return gap.other_lines == 0 || !headless_;
    if (layout_.has_time) return IsTellingFrame(lines.Text(1));
    if (!head.event.empty() && recording_.HasEvent(head.event)) return true;
    if (head.distinct() && head.tail.empty() && gap.other_lines == 0) return true;
    return IsTellingFrame(lines.Text(1)) ||
           (gap.other_lines == 0 && (IsOneLineRecord(line) || AsChainFrame(lines.Text(1))));
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    diagnostics_.Report(Code::kHiddenWeight,
                        "a sample's deferred user frames never came; they are [not shown]", 0, {},
                        deferred_.ReleaseRest());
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

  // A fault of the record that shows only beside the earlier records, or the empty text.
  absl::string_view Mismatch(LineReader& lines) const {
    const Head& head = record_.head;
    if (!record_.has_head) return headless_ ? "" : "its head is missing";
    // perf ends a chain with an empty line, not with the indentation of a further frame.
    const Line* after = lines.Peek(record_.line_count);
    if (after != nullptr && after->text.empty() && after->unterminated && record_.line_count > 1)
      return "the input ends inside it";
    if (recording_.records() == 0) return "";
    if (layout_.has_time && !head.time.has_value()) return "its head has no time";
    if (layout_.has_event && head.event.empty() && !DeferredCookieOf(head))
      return "its head has no event";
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
    NoteLayout();
    if (deferred_.Hold(record_)) return absl::OkStatus();
    const std::optional<uint64_t> cookie = DeferredCookieOf(head);
    const Recording::Origin origin = cookie ? Recording::Origin() : recording_.InternOrigin(head);
    const SharedStacks::Node node = recording_.Push(RootOfCutChain(lines), record_.frames);
    const StackId stack = recording_.Number(node);
    const bool added = cookie ? deferred_.Release(*cookie, node)
                              : recording_.Add(origin, stack, head.time, head.period.value_or(1));
    return added ? absl::OkStatus()
                 : InputError(first.number, recording_.builder().status().message());
  }

  void NoteLayout() {
    if (recording_.records() == 0 && !DeferredCookieOf(record_.head)) {
      layout_.has_time = record_.head.time.has_value();
      layout_.has_event = !record_.head.event.empty();
    }
    for (const FrameLine& frame : record_.frames) {
      layout_.has_frames = true;
      layout_.has_binaries |= !frame.binary.empty();
      if (frame.inlined) recording_.ExpectInlined();
    }
  }

  // `perf script | head` ends in a chain with no empty line after it. If that chain's last frame
  // has had a caller in every other stack, the text was cut there, and the callers are [not shown].
  SharedStacks::Node RootOfCutChain(LineReader& lines) {
    if (record_.line_count < 2 || record_.frames.empty()) return 0;
    const Line* after = lines.Peek(record_.line_count);
    if (after != nullptr &&
        (after->text.empty() || !IsBoundary(after->text) || ParseHead(after->text).distinct()))
      return 0;
    const Profile& profile = recording_.builder().profile();
    bool has_had_caller = false;
    for (StackId stack = 1; stack < profile.stack_count(); ++stack) {
      const Function function = profile.function(profile.location(profile.leaf(stack)).function);
      if (profile.string(function.name) != record_.frames.back().symbol) continue;
      if (profile.parent(stack) == 0) return 0;
      has_had_caller = true;
    }
    if (!has_had_caller || record_.frames.back().symbol == kUnknown) return 0;
    diagnostics_.Report(Code::kHiddenWeight,
                        "the text ends inside a call chain; its callers are [not shown]",
                        lines.Peek()->number);
    return recording_.NotShown();
  }

  Diagnostics& diagnostics_;
  DamageLog damage_;
  Recording recording_;
  DeferredSamples deferred_{recording_};
  Record record_;
  Layout layout_;
  bool started_ = false;
  bool headless_ = false;  // -F ip,sym prints no heads.
};

}  // namespace
}  // namespace profconv::perf_script

namespace profconv {

Format PerfScriptFormat() {
  return {.name = "perf-script",
          .description = "the text of `perf script`, or of simpleperf's report_sample.py",
          .input_extensions = {".perf", ".script"},
          .reader = TextReader{.detect = perf_script::Detect,
                               .open = OpenSectionWith<perf_script::ScriptReader>,
                               .is_record = perf_script::IsRecord,
                               .streams = true},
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
