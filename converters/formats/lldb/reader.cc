// clang-format off
// Reads the backtraces of lldb.
//
//   * thread #1, name = 'keeper', stop reason = signal SIGSTOP
//     * frame #0: 0x000000018c2f1bc8 libsystem_kernel.dylib`__psynch_mutexwait + 8
//       frame #1: 0x0000000100a43d10 lighthouse`turn_lamp(speed=3) at lamp.c:41:5 [opt]
// clang-format on

#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/stacks/thread_dump.h"
#include "converters/plugin/format.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::lldb {
namespace {

std::optional<DumpedThread> ParseHeading(absl::string_view line) {
  absl::ConsumePrefix(&line, "* ");
  if (absl::string_view rest = line;
      !TakeShape(rest, "thread #*") || (!rest.empty() && rest[0] != ',' && rest[0] != ':'))
    return std::nullopt;
  DumpedThread thread{.tid = std::string(line.substr(8, line.find_first_of(",:") - 8))};
  if (const size_t name = line.find("name = '"); name != line.npos)
    thread.name = std::string(line.substr(name + 8, line.find('\'', name + 8) - name - 8));
  return thread;
}

// With debug information the list has values, as in "f(n=3)". Without, it has types, and is a part
// of the name.
absl::string_view WithoutArguments(absl::string_view call, bool has_source) {
  for (size_t open = call.find('('); open != call.npos; open = call.find('(', open + 1)) {
    const size_t end = call.find_first_of("=(), <", open + 1);
    const bool has_value = end != call.npos && end > open + 1 && call[end] == '=';
    if (!has_value && !absl::StartsWith(call.substr(open), "((null)=")) continue;
    return call.substr(0, open);
  }
  return has_source && !absl::EndsWith(call, "operator()") ? absl::StripSuffix(call, "()") : call;
}

std::optional<DumpedFrame> ParseFrame(absl::string_view line) {
  absl::ConsumePrefix(&line, "* ");
  if (!absl::ConsumePrefix(&line, "frame #")) return std::nullopt;
  DumpedFrame parsed{.number = ParseCount(absl::StripSuffix(TakeWord(line), ":"))};
  if (!parsed.number.has_value()) return std::nullopt;
  Frame& frame = parsed.frame;
  if (absl::StartsWith(FirstWord(line), "0x"))
    frame.address = ParseAddress(TakeWord(line)).value_or(0);
  const size_t tick = line.find('`');
  frame.binary = Trim(line.substr(0, tick));
  if (tick == line.npos) return frame.address != 0 ? std::optional(parsed) : std::nullopt;
  line.remove_prefix(tick + 1);
  while (absl::ConsumeSuffix(&line, " [opt]") || absl::ConsumeSuffix(&line, " [inlined]") ||
         absl::ConsumeSuffix(&line, " [artificial]")) {
  }
  if (const size_t at = line.rfind(" at ");
      at != line.npos && ParseSourcePlace(line.substr(at + 4), frame)) {
    ParseSourcePlace(frame.file, frame);  // The first number was a column, if there is another.
    line = line.substr(0, at);
  }
  if (const size_t plus = line.rfind(" + "); plus != line.npos && IsDigits(line.substr(plus + 3)))
    line = line.substr(0, plus);
  if (const size_t host = line.rfind(" [inlined] "); host != line.npos) {
    line.remove_prefix(host + 11);
    frame.marks = ir::INLINED;
  }
  if (!absl::StartsWith(line, "___lldb_unnamed_symbol"))
    frame.name = WithoutArguments(line, !frame.file.empty());
  return parsed;
}

bool MayStart(absl::string_view line) {
  absl::ConsumePrefix(&line, "* ");
  return absl::StartsWith(line, "thread #") || absl::StartsWith(line, "frame #0");
}

}  // namespace
}  // namespace profconv::lldb

namespace profconv {

Format LldbFormat() {
  return {.name = "lldb",
          .description = "backtraces of lldb",
          .reader = ThreadDumpReader({.heading = lldb::ParseHeading,
                                      .frame = lldb::ParseFrame,
                                      .may_start = lldb::MayStart,
                                      .first_bytes = "*tf",
                                      .heading_is_optional = true})};
}

}  // namespace profconv
