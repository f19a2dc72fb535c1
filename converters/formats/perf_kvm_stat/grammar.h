// The lines of `perf kvm stat`. A row has one of two layouts:
//
// clang-format off
//   row = key samples percent percent [min "us" max "us"] mean "us" ["( +-" percent ")"]
//       | key samples percent time percent max min mean
// clang-format on
//
// The second layout is the browser's, from perf 6.4 on. Its times are whole nanoseconds, and its
// percentages are cut to whole numbers, though printed as "40.00%".

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace profconv::perf_kvm_stat {

// Times are in nanoseconds.
struct Row {
  std::string key;
  int64_t samples = 0;
  double sample_percent = 0;
  double time_percent = 0;
  std::optional<int64_t> time, min, max;
  int64_t mean = 0;
  int64_t line = 0;
};

struct Totals {
  int64_t samples = 0;
  std::optional<int64_t> time;
  int64_t line = 0;
};

bool IsOpening(absl::string_view line);
bool IsTitles(absl::string_view line);
// Whether a line has a key, a count and a percentage, even if the rest is damaged.
bool StartsRow(absl::string_view line);
// Whether a line holds nothing but the last figures of a row, as after a wrap by mail.
bool IsRowEnd(absl::string_view line);
std::optional<Row> ParseRow(absl::string_view line);
std::optional<Totals> ParseTotals(absl::string_view line);
std::optional<int64_t> ParseLost(absl::string_view line);

}  // namespace profconv::perf_kvm_stat
