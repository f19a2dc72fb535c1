// perf's own file, which `perf script` prints. It alone can find the symbols and unwind the stacks.
//
//   file = "PERFILE2" size-of-header ...       in the byte order of the machine that recorded it
//
// The header of `perf record -o -` has 16 bytes, and is followed by a stream of records.

#include "converters/plugin/format.h"

#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/text/words.h"

namespace profconv {
namespace perf_data {
namespace {

Match Detect(absl::string_view head) {
  const absl::string_view magic = head.substr(0, 8);
  const bool known = magic == "PERFILE2" || magic == "2ELIFREP" || magic == "PERFFILE";
  return known ? Match::kCertain : Match::kNo;
}

std::vector<std::string> Command(absl::string_view head) {
  const absl::string_view size = head.substr(8, 8);
  const bool is_stream = size == absl::string_view("\x10\0\0\0\0\0\0\0", 8) ||
                         size == absl::string_view("\0\0\0\0\0\0\0\x10", 8);
  // perf takes "-" for a stream, and any name for a file in which it can seek. Without --force it
  // refuses another user's file, though not a copy of it.
  return {"perf",
          "script",
          "-i",
          is_stream ? "-" : "/dev/stdin",
          "--force",
          "--header",
          "--show-lost-events",
          "--ns",
          "-F",
          "+pid"};
}

absl::Status Review(absl::string_view messages, Diagnostics& diagnostics) {
  // perf ends with success after this.
  if (absl::StrContains(messages, "unexpected end of event stream"))
    return InputError("the recording is cut short");
  while (!messages.empty()) {
    const absl::string_view line = TakeLine(messages);
    if (line.empty() || line == "Warning:") continue;
    const bool lost = absl::StrContains(line, " lost ");
    diagnostics.Report(lost ? Code::kLostSamples : Code::kOtherText, "perf says", 0, line);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace perf_data

Format PerfDataFormat() {
  return {.name = "perf-data",
          .description = "perf.data, through the `perf` on PATH",
          .tool_reader = {.detect = perf_data::Detect,
                          .command = perf_data::Command,
                          .prints = "perf-script",
                          .review = perf_data::Review,
                          .advice = "run `perf script --header -i FILE > perf.txt` where it was "
                                    "recorded, and convert perf.txt"}};
}

}  // namespace profconv
