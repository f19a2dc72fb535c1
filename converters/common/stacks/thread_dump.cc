#include "converters/common/stacks/thread_dump.h"

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/status/statusor.h"
#include "converters/base/status.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

// How far it is to the next frame of a stack whose last frame had the number `last`.
std::optional<size_t> FindDumpedFrame(const DumpGrammar& grammar, LineReader& lines, size_t ahead,
                                      int64_t last) {
  constexpr size_t kMostRemarks = 256;
  for (const size_t end = ahead + kMostRemarks; grammar.is_remark != nullptr && ahead < end &&
                                                !lines.Text(ahead).empty() &&
                                                grammar.is_remark(TrimLeft(lines.Text(ahead)));)
    ++ahead;
  return FindResumption(lines, ahead, [&](absl::string_view line) {
    line = TrimLeft(line);
    if (line.empty() || IsBoundary(line) || grammar.heading(line).has_value())
      return LineRole::kEnds;
    const std::optional<DumpedFrame> frame = grammar.frame(line);
    return !frame.has_value()                         ? LineRole::kStray
           : frame->number.value_or(INT64_MAX) > last ? LineRole::kResumes
                                                      : LineRole::kEnds;
  });
}

bool StartsDumpedStack(const DumpGrammar& grammar, LineReader& lines) {
  const absl::string_view line = TrimLeft(lines.Text());
  if (grammar.heading(line).has_value()) return FindDumpedFrame(grammar, lines, 1, -1).has_value();
  return grammar.heading_is_optional && grammar.frame(line).value_or(DumpedFrame()).number == 0 &&
         FindDumpedFrame(grammar, lines, 1, 0).has_value();
}

class DumpReader final : public SectionReader {
 public:
  DumpReader(const DumpGrammar& grammar, const ReadContext& context)
      : grammar_(grammar),
        diagnostics_(context.diagnostics),
        dump_(context, ir::SampleType::THREADS) {}

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    const int64_t first = lines.Peek()->number;
    const std::optional<DumpedThread> heading = grammar_.heading(TrimLeft(lines.Text()));
    if (heading.has_value()) lines.Advance();
    int count = 0;
    for (int64_t last = -1;
         const std::optional<size_t> ahead = FindDumpedFrame(grammar_, lines, 0, last);
         lines.Advance(), ++count) {
      for (size_t i = 0; i < *ahead; ++i) {
        if (grammar_.is_remark != nullptr && grammar_.is_remark(TrimLeft(lines.Text()))) {
          lines.Advance();
        } else {
          SkipStrayLines(lines, 1, "a stack", diagnostics_);
        }
      }
      const DumpedFrame parsed = *grammar_.frame(TrimLeft(lines.Text()));
      if (parsed.number.has_value() && *parsed.number - 1 > std::exchange(last, *parsed.number))
        dump_.AddHidden(lines.Peek()->number);
      dump_.AddFrame(parsed.frame);
    }
    const DumpedThread thread = heading.value_or(DumpedThread());
    if (count == 0) {
      diagnostics_.Report(Code::kLeftOut, "left out a thread with no frames", first, thread.name);
      return absl::OkStatus();
    }
    // lldb prints the current frame when the program stops, before a backtrace has it again.
    const bool is_repeat = lone_thread_ == thread.tid && lone_line_ > 0;
    if (is_repeat) {
      diagnostics_.Report(Code::kRepeatedInput, "left out a stack that is printed again",
                          lone_line_);
      lone_line_ = 0;
    }
    ASSIGN_OR_RETURN(const StackId stack, dump_.Take(first));
    const LabelSetId labels = dump_.builder().InternTextLabels(
        {{kCommLabel, thread.name}, {kTidLabel, thread.tid}, {kThreadStateLabel, thread.state}});
    if (count > 1 || !grammar_.heading_is_optional) {
      Add(stack, labels);
    } else {
      AddLoneFrame();
      std::tie(lone_line_, lone_thread_, lone_stack_, lone_labels_) =
          std::tuple(first, thread.tid, stack, labels);
    }
    return dump_.builder().status();
  }

  bool Continues(LineReader& lines, const Gap& /*gap*/) override {
    return grammar_.heading(TrimLeft(lines.Text())).has_value() ||
           StartsDumpedStack(grammar_, lines);
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    AddLoneFrame();
    return std::move(dump_).Finish();
  }

 private:
  void Add(StackId stack, LabelSetId labels) {
    dump_.builder().Add(dump_.builder().Sample(stack, labels), 0, 1);
  }

  void AddLoneFrame() {
    if (std::exchange(lone_line_, 0) > 0) Add(lone_stack_, lone_labels_);
  }

  const DumpGrammar grammar_;
  Diagnostics& diagnostics_;
  StackDump dump_;
  // The last stack of one frame, which waits to see whether its thread comes again.
  int64_t lone_line_ = 0;
  std::string lone_thread_;
  StackId lone_stack_ = 0;
  LabelSetId lone_labels_ = 0;
};

}  // namespace

TextReader ThreadDumpReader(const DumpGrammar& grammar) {
  return {.detect =
              [grammar](LineReader& lines, const Gap& /*gap*/) {
                return StartsDumpedStack(grammar, lines) ? Match::kCertain : Match::kNo;
              },
          .open =
              [grammar](const ReadContext& context) {
                return std::make_unique<DumpReader>(grammar, context);
              },
          .may_start = grammar.may_start,
          .streams = true,
          .incidental = true,
          .first_bytes = grammar.first_bytes};
}

}  // namespace profconv
