#include "converters/formats/perf_stat/vocabulary.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {

bool HasShape(absl::string_view word, absl::string_view shape) {
  return TakeShape(word, shape) && word.empty();
}

bool IsInterval(absl::string_view word) {
  return HasShape(word, "*.999999999") || word == "summary";
}

bool IsPlace(absl::string_view word) {
  return (TakeShape(word, "S*") || TakeShape(word, "N*")) && (word.empty() || word[0] == '-');
}

bool ParseCpu(absl::string_view word, Row& row) {
  if (!HasShape(word, "CPU*")) return false;
  row.cpu = word.substr(3);
  return true;
}

bool ParseThread(absl::string_view text, Row& row) {
  const size_t dash = text.rfind('-');
  if (dash == text.npos || dash == 0 || !IsDigits(text.substr(dash + 1))) return false;
  row.comm = text.substr(0, dash);
  row.tid = text.substr(dash + 1);
  return true;
}

bool TakeUncounted(absl::string_view& text) {
  return absl::ConsumePrefix(&text, "<not counted>") ||
         absl::ConsumePrefix(&text, "<not supported>");
}

bool IsUnit(absl::string_view word) {
  constexpr absl::string_view kUnits[] = {"msec",   "ns",  "us", "ms",    "Joules", "Watts",
                                          "mWatts", "MiB", "MB", "Bytes", "bytes",  "C",
                                          "M",      "MHz", "'C", "rpm"};
  return std::find(std::begin(kUnits), std::end(kUnits), word) != std::end(kUnits);
}

bool IsCommonEvent(absl::string_view event) {
  constexpr absl::string_view kEvents[] = {"task-clock",
                                           "task-clock-msecs",
                                           "cpu-clock",
                                           "context-switches",
                                           "cpu-migrations",
                                           "page-faults",
                                           "minor-faults",
                                           "major-faults",
                                           "cycles",
                                           "cpu-cycles",
                                           "ref-cycles",
                                           "instructions",
                                           "branches",
                                           "branch-instructions",
                                           "branch-misses",
                                           "cache-references",
                                           "cache-misses",
                                           "duration_time",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "L1-dcache-loads",
                                           "L1-dcache-load-misses",
                                           "LLC-loads",
                                           "LLC-load-misses"};
  if (absl::StartsWith(event, "cpu_")) event.remove_prefix(event.find('/') + 1);
  event = event.substr(0, event.find_first_of(":/"));
  return std::find(std::begin(kEvents), std::end(kEvents), event) != std::end(kEvents);
}

bool LooksLikeEvent(absl::string_view name) {
  const bool is_raw = name.size() > 2 && name[0] == 'r' && IsHex(name.substr(1));  // "r1a8"
  return is_raw || name.find_first_of("-_./:") != name.npos || IsCommonEvent(name);
}

}  // namespace profconv::perf_stat
