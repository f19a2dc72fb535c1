// clang-format off
// Reads the stack traces of systemd-coredump, as `coredumpctl info` and the journal have them.
//
//   Stack trace of thread 4411:
//   #0  0x00007f51c4a85b7c raise (libc.so.6 + 0x3b7c)
//   #1  0x000055d0a1b23c9e n/a (/usr/bin/orchardd + 0x2c9e)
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

namespace profconv::coredumpctl {
namespace {

std::optional<DumpedThread> ParseHeading(absl::string_view line) {
  if (!absl::ConsumePrefix(&line, "Stack trace of thread ") || !absl::ConsumeSuffix(&line, ":") ||
      !IsDigits(line))
    return std::nullopt;
  return DumpedThread{.tid = std::string(line)};
}

std::optional<DumpedFrame> ParseFrame(absl::string_view line) {
  if (!absl::ConsumePrefix(&line, "#")) return std::nullopt;
  const std::optional<int64_t> number = ParseCount(TakeWord(line));
  const std::optional<uint64_t> address = ParseAddress(TakeWord(line));
  const size_t open = line.rfind(" (");
  if (!number.has_value() || !address.has_value() || open == line.npos ||
      !absl::ConsumeSuffix(&line, ")"))
    return std::nullopt;
  const auto known = [](absl::string_view text) { return text == "n/a" ? "" : text; };
  const absl::string_view place = line.substr(open + 2);
  return DumpedFrame{{.name = known(Trim(line.substr(0, open))),
                      .binary = known(place.substr(0, place.rfind(" + 0x"))),
                      .address = *address},
                     number};
}

bool MayStart(absl::string_view line) { return absl::StartsWith(line, "Stack trace of thread "); }

}  // namespace
}  // namespace profconv::coredumpctl

namespace profconv {

Format CoredumpctlFormat() {
  return {.name = "coredumpctl",
          .description = "the stack traces of `coredumpctl info`",
          .reader = ThreadDumpReader({.heading = coredumpctl::ParseHeading,
                                      .frame = coredumpctl::ParseFrame,
                                      .may_start = coredumpctl::MayStart,
                                      .first_bytes = "S"})};
}

}  // namespace profconv
