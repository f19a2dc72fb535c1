// The three ways in which `perf stat` prints its lines. A run keeps to one.

#pragma once

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "converters/formats/perf_stat/row.h"

namespace profconv::perf_stat {

struct Layout {
  // The layout in which a line is a row. Plain, if it is a row in none.
  static Layout Of(absl::string_view line);

  bool is_plain() const { return !is_json && separator.empty(); }
  std::optional<Row> ParseRow(absl::string_view line) const;
  // Whether a line holds only a metric, which perf works out from counters.
  bool IsMetric(absl::string_view line) const;

  bool is_json = false;
  std::string separator;  // Of -x.
};

}  // namespace profconv::perf_stat
