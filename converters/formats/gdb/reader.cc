// clang-format off
// Reads the backtraces of gdb, pstack and eu-stack.
//
//   Thread 2 (Thread 0x7ffff6a1b6c0 (LWP 7984) "keeper"):
//   #0  0x00007ffff7af1df2 in pause () from /lib/libc.so.6
//   #1  0x0000555555555355 in Doze (depth=0) at orchard.cc:54
//
//   stack    = [thread] {frame {local}} | "TID" id ":" {eu-frame [source]}
//   thread   = "Thread" number "(" ["LWP" id] ['"' name '"'] "):"
//   frame    = "#" number [address "in"] name "(" arguments ")" ["at" file ":" line | "from" binary]
//   eu-frame = "#" number address [name] ["-" binary]
//
// A "#0" with neither a thread before it nor a "#1" after it is no stack: gdb prints the current
// frame like that when it loads a core file.
// clang-format on

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/formats/gdb/grammar.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::gdb {
namespace {

// How many lines of variables `bt full` may print between the first two frames of a stack that has
// no thread's heading.
constexpr size_t kMaxLocalsAhead = 256;

bool MayStart(absl::string_view line) {
  if (line[0] == '#') return absl::StartsWith(line, "#0 ");
  return line[0] == 'T' && line.back() == ':';
}

// A variable of `bt full`, or the source position that eu-stack puts below a frame.
bool IsLocal(absl::string_view line, size_t frame_indent) {
  const absl::string_view text = TrimLeft(line);
  if (text.empty() || FrameNumber(text).has_value() || ParseThread(text).has_value()) return false;
  absl::string_view rest = text;
  TakeWord(rest);
  return IndentOf(line) > frame_indent || FirstWord(rest) == "=" || text == "No locals." ||
         text == "No symbol table info available.";
}

bool SaysThatFramesAreMissing(absl::string_view line) {
  line = TrimLeft(line);
  return absl::StartsWith(line, "(More stack frames follow") ||
         absl::StartsWith(line, "Backtrace stopped:");
}

bool EndsStack(absl::string_view line) {
  return ParseThread(line).has_value() || IsBoundary(line) || FirstWord(line) == "(gdb)" ||
         SaysThatFramesAreMissing(line);
}

// How far it is to the next frame of a stack whose last frame had the number `last`.
std::optional<size_t> FindFrame(LineReader& lines, size_t ahead, int64_t last) {
  return FindResumption(lines, ahead, [&](absl::string_view line) {
    if (const std::optional<int64_t> number = FrameNumber(line))
      return *number > last ? LineRole::kResumes : LineRole::kEnds;
    return EndsStack(line) ? LineRole::kEnds : LineRole::kStray;
  });
}

bool IsFrameAt(LineReader& lines, size_t ahead) {
  return ParseFrame(JoinWrapped(lines, ahead, CompletesFrame).text).has_value();
}

bool StartsStack(LineReader& lines) {
  if (const std::optional<Thread> thread = ParseThread(lines.Text())) {
    const std::optional<size_t> first = FindFrame(lines, 1, -1);
    if (!first.has_value()) return false;
    return thread->of_eu_stack ? ParseEuStackFrame(lines.Text(*first)).has_value()
                               : IsFrameAt(lines, *first);
  }
  if (FrameNumber(lines.Text()) != 0) return false;
  const JoinedLines leaf = JoinWrapped(lines, 0, CompletesFrame);
  if (!ParseFrame(leaf.text).has_value()) return false;
  const size_t indent = IndentOf(lines.Text());
  size_t ahead = leaf.count;
  while (ahead < kMaxLocalsAhead && IsLocal(lines.Text(ahead), indent)) ++ahead;
  const std::optional<size_t> caller = FindFrame(lines, ahead, 0);
  return caller.has_value() && IsFrameAt(lines, *caller);
}

class BacktraceReader final : public SectionReader {
 public:
  explicit BacktraceReader(const ReadContext& context)
      : diagnostics_(context.diagnostics), dump_(context, ir::SampleType::THREADS) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    if (gap.other_lines + gap.prompts > 0) {
      // With no more than a command in between, the program has not run.
      same_stop_ = gap.other_lines == 1 && gap.prompts == 0 && FirstWord(gap.last) == "(gdb)";
      if (!same_stop_) printed_.clear();
    }
    fingerprint_ = 0;
    const std::string text(lines.Text());
    const Line first{text, lines.Peek()->number};
    const std::optional<Thread> heading = ParseThread(text);
    if (heading.has_value()) lines.Advance();
    const Thread thread = heading.value_or(Thread());
    for (int64_t last = -1; const std::optional<size_t> ahead = FindFrame(lines, 0, last);) {
      SkipStrayLines(lines, *ahead, "a stack", diagnostics_);
      const int64_t number = *FrameNumber(lines.Text());
      if (number - 1 > last) dump_.AddHidden(lines.Peek()->number);
      last = number;
      if (!ReadFrame(lines, thread.of_eu_stack)) {
        dump_.Drop(first, "its stack is cut short");
        return absl::OkStatus();
      }
    }
    if (SaysThatFramesAreMissing(lines.Text())) {
      dump_.AddHidden(lines.Peek()->number);
      lines.Advance();
    }
    ASSIGN_OR_RETURN(const StackId stack, dump_.Take(first.number));
    if (!printed_.emplace(fingerprint_, thread.tid).second && same_stop_) {
      NoteRepeat(1);
    } else if (heading.has_value()) {
      with_heading_.insert(fingerprint_);
      Add(stack,
          dump_.builder().InternTextLabels({{kCommLabel, thread.name}, {kTidLabel, thread.tid}}),
          1);
    } else {
      const auto [known, added] = bare_index_.try_emplace(fingerprint_, bare_.size());
      if (added) bare_.push_back({fingerprint_, stack});
      ++bare_[known->second].count;
    }
    return dump_.builder().status();
  }

  bool Continues(LineReader& lines, const Gap& /*gap*/) override { return StartsStack(lines); }

  // `bt` prints the current thread with no heading, and `thread apply all bt` prints it again.
  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override {
    for (const BareStack& bare : bare_) {
      if (with_heading_.contains(bare.fingerprint)) {
        NoteRepeat(bare.count);
      } else {
        Add(bare.stack, 0, bare.count);
      }
    }
    return std::move(dump_).Finish();
  }

 private:
  // A stack that is printed with no thread's heading.
  struct BareStack {
    size_t fingerprint;
    StackId stack;
    int64_t count = 0;
  };

  void Add(StackId stack, LabelSetId labels, int64_t count) {
    dump_.builder().Add(dump_.builder().Sample(stack, labels), 0, count);
  }

  void NoteRepeat(int64_t count) {
    diagnostics_.Report(Code::kRepeatedInput, "left out a stack that is printed again", 0, {},
                        count);
  }

  // False if the input ends in the middle of the frame.
  bool ReadFrame(LineReader& lines, bool of_eu_stack) {
    const size_t indent = IndentOf(lines.Text());
    const JoinedLines joined = of_eu_stack ? JoinedLines{std::string(lines.Text())}
                                           : JoinWrapped(lines, 0, CompletesFrame);
    const std::optional<FrameLine> parsed =
        of_eu_stack ? ParseEuStackFrame(joined.text) : ParseFrame(joined.text);
    if ((!parsed.has_value() || !parsed->closed) && lines.Peek(joined.count) == nullptr) {
      lines.Advance(joined.count);
      return false;
    }
    if (parsed.has_value()) {
      const Frame& frame = parsed->frame;
      fingerprint_ = absl::HashOf(fingerprint_, frame.name, frame.address, frame.line);
      dump_.AddFrame(frame);
      lines.Advance(joined.count);
    } else {
      dump_.AddHidden(lines.Peek()->number);
      SkipStrayLines(lines, 1, "a stack", diagnostics_);
    }
    SkipLocals(lines, indent);
    return true;
  }

  void SkipLocals(LineReader& lines, size_t indent) {
    const auto role_of = [&](absl::string_view line) {
      if (IsLocal(line, indent)) return LineRole::kResumes;
      const bool ends =
          !has_locals_ || line.empty() || FrameNumber(line).has_value() || EndsStack(line);
      return ends ? LineRole::kEnds : LineRole::kStray;
    };
    for (; const std::optional<size_t> ahead = FindResumption(lines, 0, role_of); lines.Advance()) {
      SkipStrayLines(lines, *ahead, "a stack", diagnostics_);
      has_locals_ = true;
    }
  }

  Diagnostics& diagnostics_;
  StackDump dump_;
  bool has_locals_ = false;
  size_t fingerprint_ = 0;  // A hash of the current stack, whatever detail the builder keeps.
  bool same_stop_ = false;
  absl::flat_hash_set<std::pair<size_t, std::string>> printed_;  // At this stop, with their tids.
  absl::flat_hash_set<size_t> with_heading_;
  std::vector<BareStack> bare_;
  absl::flat_hash_map<size_t, size_t> bare_index_;
};

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  return StartsStack(lines) ? Match::kCertain : Match::kNo;
}

}  // namespace
}  // namespace profconv::gdb

namespace profconv {

Format GdbFormat() {
  return {.name = "gdb",
          .description = "backtraces of gdb, pstack or eu-stack",
          .reader = TextReader{.detect = gdb::Detect,
                               .open = OpenSectionWith<gdb::BacktraceReader>,
                               .may_start = gdb::MayStart,
                               .streams = true,
                               .incidental = true,
                               .first_bytes = "#T"}};
}

}  // namespace profconv
