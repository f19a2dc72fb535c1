// One counter's line in the output of `perf stat`: plain, with -x, and with -j.
//
// clang-format off
//   plain     = [interval] [place] value [unit] event [cgroup] ["#" metric] [noise] [share]
//   separated = [interval ","] [place ","] value "," unit "," event ["," cgroup] ["," noise]
//               "," runtime "," share ["," metric]
//   json      = {"cpu" : "3", "counter-value" : "12.000000", "unit" : "", "event" : "cs", ...}
//   place     = "CPU3" | ("S0" | "S0-D0-C1" | "N0") cpus | comm "-" tid
//   value     = number | "<not counted>" | "<not supported>"
// clang-format on
//
// A plain number is grouped as the locale has it: 1,234,567.89 or 1.234.567,89 or 1 234 567,89.
// The share is the part of the time for which the counter ran, if it took turns with others.

#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/text/numbers.h"

namespace profconv::perf_stat {

// Longer lines are no rows, which bounds the work on the lines of a log.
inline constexpr size_t kMaxRowBytes = 2048;

struct Row {
  absl::string_view interval;  // In seconds, or "summary".
  absl::string_view cpu, place, comm, tid, cgroup;
  std::optional<Decimal> value;  // Nothing if the event was not counted.
  absl::string_view unit;
  std::string event;
  bool scaled = false;     // The counter ran for a part of the time, and perf has multiplied it up.
  bool has_marks = false;  // The line has what only perf prints, such as a metric or a share.
  bool is_ratio = false;   // The value is a metric of --metric-only.
};

std::optional<Row> ParsePlainRow(absl::string_view line);
// Removes the interval and the place from the start of a plain line.
void TakeIntervalAndPlace(absl::string_view& line, Row& row);
// Whether a plain line ends in "(49.80%)", "[49.80%]" or "(scaled from 49.80%)", with less than
// 100%. The noise, "( +- 0.50% )", is no share.
bool EndsInShare(absl::string_view line);

using Fields = absl::Span<const absl::string_view>;
std::vector<absl::string_view> SplitFields(absl::string_view line, absl::string_view separator);
void TakeIntervalAndPlace(Fields& fields, Row& row);
std::optional<Row> ParseSeparatedRow(absl::string_view line, absl::string_view separator);
// The separator with which a line is a row of -x, or the empty text.
absl::string_view FindSeparator(absl::string_view line);

// The keys and values of a line of -j, or nothing if it is none. The line's interval and place go
// into `row` instead. perf escapes nothing, and some releases forget a comma or a brace, so a JSON
// parser would refuse their lines.
using Members = std::vector<std::pair<absl::string_view, absl::string_view>>;
std::optional<Members> ParseMembers(absl::string_view line, Row& row);
std::optional<Row> ParseJsonRow(absl::string_view line);

}  // namespace profconv::perf_stat
