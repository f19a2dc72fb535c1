// clang-format off
// Reads Java's thread dumps, as jstack, jcmd Thread.print, SIGQUIT and ThreadMXBean print them.
//
//   "raft" #14 prio=5 os_prio=0 tid=0x00007f89ec11a840 nid=0x25e7 waiting on condition  [0x7f89c969e000]
//      java.lang.Thread.State: TIMED_WAITING (sleeping)
//           at java.lang.Thread.sleep(java.base@17.0.15/Native Method)
//           - locked <0x000000069ec19808> (a java.lang.Object)
//           at Canal.moor(Canal.java:12)
//
//   dump   = ["Full thread dump" ...] [thread list] {thread} ["JNI global" ...] {deadlock report}
//   thread = '"' name '"' fields [state] {frame | lock | "..."} [synchronizers]
//   frame  = "at" [loader "/"] [module "/"] class "." method "(" [module "/"] source ")"
// clang-format on

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/formats/jstack/frame.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::jstack {
namespace {

constexpr absl::string_view kTitle = "Full thread dump ";
constexpr absl::string_view kCurlyQuote = "“";  // Blog engines put it for a straight one.
constexpr absl::string_view kState = "java.lang.Thread.State: ";
constexpr absl::string_view kStates[] = {"NEW",     "RUNNABLE",      "BLOCKED",
                                         "WAITING", "TIMED_WAITING", "TERMINATED"};

struct Thread {
  std::string name;
  std::string tid;
  std::string state;
};

// JSON has many lines that start with a quote, but a thread's never ends as those do.
bool MayStart(absl::string_view line) {
  if (line[0] == 'F') return absl::StartsWith(line, kTitle);
  if (absl::StartsWith(line, kCurlyQuote)) return true;
  return line[0] == '"' && line.back() != ',' && line.back() != '{' && line.back() != '"';
}

// A name may hold quotes, so it ends at the first quote that one of the known fields follows.
std::optional<Thread> ParseHeading(absl::string_view line) {
  line = TrimLeft(line);
  if (absl::StartsWith(line, kCurlyQuote))
    return ParseHeading(absl::StrReplaceAll(line, {{kCurlyQuote, "\""}, {"”", "\""}, {"″", "\""}}));
  if (!absl::ConsumePrefix(&line, "\"")) return std::nullopt;
  for (size_t end = line.find("\" "); end != line.npos; end = line.find("\" ", end + 1)) {
    absl::string_view fields = line.substr(end + 2);
    while (TakeShape(fields, "#* ") || TakeShape(fields, "[*] ") ||
           absl::ConsumePrefix(&fields, "daemon ")) {
    }
    if (absl::string_view rest = fields;
        !TakeShape(rest, "prio=*") && !TakeShape(rest, "Id=*") && !TakeShape(rest, "id=* in ") &&
        !absl::StartsWith(rest, "os_prio=") && !TakeShape(rest, "- Thread t@*"))
      continue;
    Thread thread{.name = std::string(line.substr(0, end))};
    for (absl::string_view word; !(word = TakeWord(fields)).empty() && word != "owned";) {
      if (absl::ConsumePrefix(&word, "nid=0x")) {
        thread.tid = absl::StrCat(ParseAddress(word).value_or(0));
      } else if (absl::ConsumePrefix(&word, "nid=") || absl::ConsumePrefix(&word, "Id=") ||
                 absl::ConsumePrefix(&word, "id=")) {
        thread.tid = std::string(word);
      } else if (std::find(std::begin(kStates), std::end(kStates), word) != std::end(kStates)) {
        thread.state = std::string(word);
      }
    }
    return thread;
  }
  return std::nullopt;
}

std::optional<Frame> ParseFrame(absl::string_view line) {
  return TakeWord(line) == "at" ? ParseMethod(line) : std::nullopt;
}

bool StartsWithAny(absl::string_view line, std::initializer_list<absl::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [&](absl::string_view start) { return absl::StartsWith(line, start); });
}

// Locks, and what the JVM says about a thread besides its stack.
bool IsRemark(absl::string_view line) {
  return StartsWithAny(line, {"- ", "| ", "No compile task", "Compiling:", "Carrying virtual",
                              "Locked ownable synchronizers", "Locked synchronizers",
                              "Number of locked synchronizers"});
}

// The lines of a dump that are about no one thread.
bool IsOfWholeDump(absl::string_view line) {
  return StartsWithAny(line,
                       {kTitle, "Threads class SMR info", "_java_thread_list=", "JNI global"});
}

bool StartsDeadlock(absl::string_view line) {
  return absl::StartsWith(line, "Found one Java-level deadlock");
}

LineRole RoleOf(absl::string_view line) {
  line = TrimLeft(line);
  if (StartsWithAny(line, {"at ", kState, "Mounted virtual thread"}) || line == "..." ||
      IsRemark(line))
    return LineRole::kResumes;
  // An exception's trace has the same frames, and must not be taken for the rest of a stack.
  const bool ends = line.empty() || line[0] == '"' || absl::StartsWith(line, kCurlyQuote) ||
                    IsOfWholeDump(line) || IsBoundary(line) ||
                    absl::StrContains(line, "Exception") || absl::StrContains(line, "Error");
  return ends ? LineRole::kEnds : LineRole::kStray;
}

bool CompletesFrame(absl::string_view so_far, absl::string_view next) {
  return !absl::EndsWith(so_far, ")") && RoleOf(next) == LineRole::kStray;
}

class ThreadReader final : public SectionReader {
 public:
  explicit ThreadReader(const ReadContext& context)
      : diagnostics_(context.diagnostics), dump_(context, ir::SampleType::THREADS) {}

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    const absl::string_view line = TrimLeft(lines.Text());
    if (std::optional<Thread> thread = ParseHeading(line)) return ReadThread(lines, *thread);
    if (StartsDeadlock(line)) {
      SkipDeadlockReport(lines);
      return absl::OkStatus();
    }
    const bool opens_list = absl::EndsWith(line, "elements={");
    lines.Advance();
    while (opens_list && StartsWithAny(TrimLeft(lines.Text()), {"0x", "}"})) lines.Advance();
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = TrimLeft(lines.Text());
    return ParseHeading(line).has_value() || IsOfWholeDump(line) || StartsDeadlock(line) ||
           (gap.other_lines == 0 && !gap.has_boundary && IsRemark(line));
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override { return std::move(dump_).Finish(); }

 private:
  absl::Status ReadThread(LineReader& lines, Thread& thread) {
    const std::string text(lines.Text());
    const Line first{text, lines.Peek()->number};
    lines.Advance();
    while (const std::optional<size_t> ahead = FindLineOfThread(lines)) {
      SkipStrayLines(lines, *ahead, "a stack", diagnostics_);
      if (!ReadLineOfThread(lines, thread)) {
        dump_.Drop(first, "its stack is cut short");
        return absl::OkStatus();
      }
    }
    if (!dump_.has_frames()) {
      diagnostics_.Report(Code::kLeftOut, "left out a thread with no Java frames", first.number,
                          thread.name);
      return absl::OkStatus();
    }
    return dump_.Keep(first.number,
                      dump_.builder().InternTextLabels({{kCommLabel, thread.name},
                                                        {kTidLabel, thread.tid},
                                                        {kThreadStateLabel, thread.state}}));
  }

  // Mail leaves "at" alone on a line if the frame is long.
  static std::optional<size_t> FindLineOfThread(LineReader& lines) {
    return TrimLeft(lines.Text()) == "at" ? 0 : FindResumption(lines, 0, RoleOf);
  }

  // False if the input ends in the middle of a frame.
  bool ReadLineOfThread(LineReader& lines, Thread& thread) {
    absl::string_view line = TrimLeft(lines.Text());
    if (FirstWord(line) == "at") return ReadFrame(lines);
    if (absl::ConsumePrefix(&line, kState)) {
      thread.state = std::string(FirstWord(line));
    } else if (absl::StartsWith(line, "Carrying virtual")) {
      thread.state =
          "RUNNABLE";  // A virtual thread that waits leaves its carrier, unless it is pinned.
    } else if (line == "...") {
      dump_.AddHidden(lines.Peek()->number);
    } else if (!IsRemark(line)) {
      dump_.StartCallees();  // A virtual thread's frames follow those of its carrier.
    }
    lines.Advance();
    return true;
  }

  bool ReadFrame(LineReader& lines) {
    const JoinedLines joined = JoinWrapped(lines, 0, CompletesFrame);
    if (const std::optional<Frame> frame = ParseFrame(joined.text)) {
      dump_.AddFrame(*frame);
      lines.Advance(joined.count);
      return true;
    }
    const bool cut = lines.Peek(1) == nullptr;
    if (!cut) dump_.AddHidden(lines.Peek()->number);
    SkipStrayLines(lines, 1, "a stack", diagnostics_);
    return !cut;
  }

  // The report repeats the stacks of threads that the dump has listed.
  static void SkipDeadlockReport(LineReader& lines) {
    for (lines.Advance(); lines.Peek() != nullptr; lines.Advance()) {
      const absl::string_view line = TrimLeft(lines.Text());
      const bool belongs = line.empty() || absl::EndsWith(line, "\":") ||
                           StartsWithAny(line, {"at ", "- ", "===", "waiting ", "which is held",
                                                "in JNI", "Java stack information", "Found "});
      if (!belongs) return;
    }
  }

  Diagnostics& diagnostics_;
  StackDump dump_;
};

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = TrimLeft(lines.Text());
  if (absl::StartsWith(line, kTitle))
    return absl::EndsWith(line, ":") ? Match::kLikely : Match::kNo;
  if (!ParseHeading(line).has_value()) return Match::kNo;
  const bool proven = absl::StrContains(line, " nid=") || ParseFrame(lines.Text(1)).has_value() ||
                      absl::StartsWith(TrimLeft(lines.Text(1)), kState);
  return proven ? Match::kCertain : Match::kPossible;
}

}  // namespace
}  // namespace profconv::jstack

namespace profconv {

Format JstackFormat() {
  return {.name = "jstack",
          .description = "Java's thread dumps",
          .reader = TextReader{.detect = jstack::Detect,
                               .open = OpenSectionWith<jstack::ThreadReader>,
                               .may_start = jstack::MayStart,
                               .streams = true,
                               .incidental = true,
                               .first_bytes = "F\"\xe2"}};
}

}  // namespace profconv
