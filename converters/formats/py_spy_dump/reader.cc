// clang-format off
// Reads the stacks of `py-spy dump`.
//
//   Thread 4411 (active+gil): "MainThread"
//       stir (brew/vat.py:12)
//       <module> (brew/main.py:3)
// clang-format on

#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/stacks/thread_dump.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::py_spy_dump {
namespace {

std::optional<DumpedThread> ParseHeading(absl::string_view line) {
  if (TakeWord(line) != "Thread") return std::nullopt;
  const absl::string_view id = TakeWord(line);
  const absl::string_view state = absl::StripSuffix(TakeWord(line), ":");
  if (!absl::StartsWith(state, "(active") && !absl::StartsWith(state, "(idle") &&
      !absl::StartsWith(state, "(gil"))
    return std::nullopt;
  return DumpedThread{std::string(TrimCell(line)), std::string(id),
                      std::string(state.substr(1, state.size() - 2))};
}

// With --native, a frame may have a binary in place of a file and a line.
std::optional<DumpedFrame> ParseFrame(absl::string_view line) {
  const size_t open = line.rfind(" (");
  if (open == line.npos || !absl::ConsumeSuffix(&line, ")") || absl::EndsWith(FirstWord(line), ":"))
    return std::nullopt;
  DumpedFrame parsed{{.name = line.substr(0, open)}};
  if (!ParseSourcePlace(line.substr(open + 2), parsed.frame))
    parsed.frame.binary = line.substr(open + 2);
  return parsed;
}

// A variable of --locals, or the heading above some.
bool IsRemark(absl::string_view line) { return absl::EndsWith(FirstWord(line), ":"); }

bool MayStart(absl::string_view line) { return absl::StartsWith(line, "Thread "); }

}  // namespace
}  // namespace profconv::py_spy_dump

namespace profconv {

Format PySpyDumpFormat() {
  return {.name = "py-spy-dump",
          .description = "the stacks of `py-spy dump`",
          .reader = ThreadDumpReader({.heading = py_spy_dump::ParseHeading,
                                      .frame = py_spy_dump::ParseFrame,
                                      .is_remark = py_spy_dump::IsRemark,
                                      .may_start = py_spy_dump::MayStart,
                                      .first_bytes = "T"})};
}

}  // namespace profconv
