// The lines that plain `perf stat` prints above and below its rows.

#pragma once

#include <optional>

#include "absl/strings/string_view.h"

namespace profconv::perf_stat {

// What was measured: "./demo", "system wide", "process id '42'".
std::optional<absl::string_view> ParseTitle(absl::string_view line);

// "0.089 seconds user", "0.0917 +- 0.0113 seconds time elapsed".
bool IsFooter(absl::string_view line);

// "0.8032 (+0.1625) #####": the time of one run, which --table prints above the footer.
bool IsTimeOfRun(absl::string_view line);

}  // namespace profconv::perf_stat
