// One counter's line in the output of `perf stat`, plain and with -x:
//
//   plain     = [interval] [place] value [unit] event [cgroup] ["#" metric] [noise] [share]
//   separated = [interval ","] [place ","] value "," unit "," event ["," cgroup] ["," noise]
//               "," runtime "," share ["," metric]
//   place     = "CPU3" | ("S0" | "S0-D0-C1" | "N0") cpus | comm "-" tid
//   value     = number | "<not counted>" | "<not supported>"
//
// A plain number is grouped as the locale has it: 1,234,567.89 or 1.234.567,89 or 1 234 567,89.
// The share is how long the counter ran, where it had to take turns with others.

#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "converters/text/numbers.h"

namespace profconv::perf_stat {

struct Row {
  absl::string_view interval;  // In seconds, or "summary".
  absl::string_view cpu, place, comm, tid, cgroup;
  std::optional<Decimal> value;  // Nothing if it was not counted.
  absl::string_view unit;
  std::string event;
  bool scaled = false;   // It ran for a part of the time, and perf has multiplied it up.
  bool telling = false;  // It has more than a number and a word, which any text may have.
};

std::optional<Row> ParsePlainRow(absl::string_view line);
std::optional<Row> ParseSeparatedRow(absl::string_view line, char separator);
// The separator with which a line is a row.
std::optional<char> FindSeparator(absl::string_view line);

// Whether a line holds a further metric of the row above, and no value.
bool IsMetric(absl::string_view line, std::optional<char> separator);

// Whether this is one of the events that perf has on every machine.
bool IsCommonEvent(absl::string_view event);

}  // namespace profconv::perf_stat
