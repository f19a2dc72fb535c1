// clang-format off
// Reads the stacks that Go prints for a panic, for SIGQUIT, and as the goroutine profile with debug=2.
//
//   goroutine 7 [chan receive, 5 minutes]:
//   main.(*Hive).Enter(0xc000094010)
//           apiary/main.go:21 +0x36
//   created by main.main in goroutine 1
//           apiary/main.go:78 +0x1d9
//
//   goroutine = "goroutine" id {key "=" value} "[" state {"," remark} "]:" {call | elision} [creator]
//   call      = name "(" arguments ")" newline file ":" line ["+0x" offset] ["fp=" ...]
//   elision   = "..." [count | "additional"] "frames elided..."
//   creator   = "created by" name ["in goroutine" id] newline file ":" line ["+0x" offset]
// clang-format on

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::goroutines {
namespace {

constexpr absl::string_view kCreatedBy = "created by ";

struct Heading {
  absl::string_view id;
  absl::string_view state;
};

bool MayStart(absl::string_view line) { return absl::StartsWith(line, "goroutine "); }

std::optional<Heading> ParseHeading(absl::string_view line) {
  if (TakeWord(line) != "goroutine" || !absl::EndsWith(line, ":")) return std::nullopt;
  const absl::string_view id = TakeWord(line);
  const size_t open = line.find(" [");
  if (!IsDigits(id) || open == line.npos || !absl::StrContains(line, ']')) return std::nullopt;
  line.remove_prefix(open + 2);
  return Heading{id, line.substr(0, std::min(line.find_first_of(",]"), line.find(" labels:")))};
}

// The second line of a call. For C code it may have only "pc=0x7f3a".
bool ParsePlace(absl::string_view line, Frame& frame) {
  line = TrimLeft(line);
  if (absl::StartsWith(line, "pc=0x")) return true;
  for (const absl::string_view mark : {" +0x", " fp=0x", " pc=0x"})
    line = line.substr(0, line.find(mark));
  return !absl::StrContains(line, ": ") && ParseSourcePlace(line, frame);
}

bool IsPlace(absl::string_view line) {
  Frame frame;
  return ParsePlace(line, frame);
}

// Where the arguments start in a whole or partial call. Names have no blanks.
size_t ArgumentsAt(absl::string_view call) { return FirstWord(call).rfind('('); }

bool IsCall(absl::string_view line) {
  const size_t open = ArgumentsAt(line);
  return open != line.npos && open > 0;
}

bool IsElision(absl::string_view line) {
  return (absl::StartsWith(line, "...") && absl::EndsWith(line, "frames elided...")) ||
         absl::EndsWith(line, "; stack unavailable");
}

LineRole RoleOf(absl::string_view line) {
  line = TrimLeft(line);
  if (line.empty() || ParseHeading(line).has_value()) return LineRole::kEnds;
  if (IsBoundary(line) || absl::StartsWith(line, "[originating from")) return LineRole::kEnds;
  const bool resumes = IsCall(line) || IsElision(line) || absl::StartsWith(line, kCreatedBy);
  return resumes ? LineRole::kResumes : LineRole::kStray;
}

// A C function has no arguments, and its place has "pc=" without the "fp=" that Go's would have.
bool IsCallOfC(LineReader& lines) {
  return RoleOf(lines.Text()) == LineRole::kStray && absl::StrContains(lines.Text(1), "pc=0x") &&
         !absl::StrContains(lines.Text(1), "fp=0x") && IsPlace(lines.Text(1));
}

bool CompletesCall(absl::string_view so_far, absl::string_view next) {
  return absl::EndsWith(so_far, ",") && !IsPlace(next);
}

// A web page may put an empty line after the heading.
bool HasBlankBeforeCalls(LineReader& lines) {
  return lines.Text(1).empty() && IsCall(TrimLeft(lines.Text(2))) && IsPlace(lines.Text(3));
}

bool StartsGoroutine(LineReader& lines) {
  return ParseHeading(lines.Text()).has_value() &&
         FindResumption(lines, HasBlankBeforeCalls(lines) ? 2 : 1, RoleOf).has_value();
}

class GoroutineReader final : public SectionReader {
 public:
  explicit GoroutineReader(const ReadContext& context)
      : diagnostics_(context.diagnostics), dump_(context, ir::SampleType::THREADS) {}

  absl::Status Read(LineReader& lines, const Gap& /*gap*/) override {
    const std::string text(lines.Text());
    const Line first{text, lines.Peek()->number};
    const Heading heading = *ParseHeading(text);
    lines.Advance(HasBlankBeforeCalls(lines) ? 2 : 1);
    std::string creator;
    const bool whole = ReadCalls(lines, creator);
    if (!whole || !dump_.has_frames()) {
      dump_.Drop(first, "its stack is cut short");
      return absl::OkStatus();
    }
    return dump_.Keep(first.number,
                      dump_.builder().InternTextLabels({{kTidLabel, heading.id},
                                                        {kThreadStateLabel, heading.state},
                                                        {"created_by", creator}}));
  }

  bool Continues(LineReader& lines, const Gap& /*gap*/) override {
    return ParseHeading(lines.Text()).has_value();
  }

  absl::StatusOr<Profile> Finish(const Gap& /*gap*/) override { return std::move(dump_).Finish(); }

 private:
  // False if the input ends in the middle of a call.
  bool ReadCalls(LineReader& lines, std::string& creator) {
    while (true) {
      const std::optional<size_t> ahead = IsCallOfC(lines) ? 0 : FindResumption(lines, 0, RoleOf);
      if (!ahead.has_value()) return true;
      SkipStrayLines(lines, *ahead, "a stack", diagnostics_);
      absl::string_view line = TrimLeft(lines.Text());
      if (IsElision(line)) {
        dump_.AddHidden(lines.Peek()->number);
        lines.Advance();
      } else if (absl::ConsumePrefix(&line, kCreatedBy)) {
        creator = std::string(FirstWord(line));
        lines.Advance(IsPlace(lines.Text(1)) ? 2 : 1);
        return true;
      } else if (!ReadCall(lines)) {
        return false;
      }
    }
  }

  bool ReadCall(LineReader& lines) {
    const JoinedLines call = JoinWrapped(lines, 0, CompletesCall);
    const absl::string_view text = TrimLeft(call.text);
    Frame frame{.name = text.substr(0, ArgumentsAt(text))};
    if (absl::EndsWith(text, "(...)")) frame.marks = ir::INLINED;
    const std::optional<size_t> place =
        FindResumption(lines, call.count, [](absl::string_view line) {
          if (IsPlace(line)) return LineRole::kResumes;
          return RoleOf(line) == LineRole::kStray ? LineRole::kStray : LineRole::kEnds;
        });
    // An excerpt may end with a call whose place is left out.
    if (!place.has_value() && absl::EndsWith(text, ")") && dump_.has_frames() &&
        lines.Text(call.count) == "...") {
      dump_.AddFrame(frame);
      dump_.AddHidden(lines.Peek()->number);
      lines.Advance(call.count + 1);
      return true;
    }
    if (!place.has_value()) {
      const Line* next = lines.Peek(call.count);
      const bool cut = next == nullptr || next->unterminated;
      SkipStrayLines(lines, call.count + (cut ? 1 : 0), "a stack", diagnostics_);
      return !cut;
    }
    lines.Advance(call.count);
    SkipStrayLines(lines, *place - call.count, "a stack", diagnostics_);
    ParsePlace(lines.Text(), frame);
    dump_.AddFrame(frame);
    lines.Advance();
    return true;
  }

  Diagnostics& diagnostics_;
  StackDump dump_;
};

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  return StartsGoroutine(lines) ? Match::kCertain : Match::kNo;
}

}  // namespace
}  // namespace profconv::goroutines

namespace profconv {

Format GoroutinesFormat() {
  return {.name = "goroutines",
          .description = "Go's dump of goroutines, as of a panic",
          .reader = TextReader{.detect = goroutines::Detect,
                               .open = OpenSectionWith<goroutines::GoroutineReader>,
                               .may_start = goroutines::MayStart,
                               .streams = true,
                               .incidental = true,
                               .first_bytes = "g"}};
}

}  // namespace profconv
