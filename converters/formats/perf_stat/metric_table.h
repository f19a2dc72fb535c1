// The output of `perf stat --metric-only`: a column for each metric, and no counts.
//
// clang-format off
//   plain       #     time        GHz   insn per cycle  %  tma_retiring
//               1.000123456     3.204             0.85             41.3
//   separated   time,GHz,insn per cycle,
//               1.000123456,3.204,0.85,
//   json        {"interval" : 1.000123456, "GHz" : "3.204", "insn per cycle" : "0.85"}
// clang-format on

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/formats/perf_stat/layout.h"
#include "converters/formats/perf_stat/row.h"

namespace profconv::perf_stat {

class MetricTable {
 public:
  // The table that starts with this line, if the line names one of perf's own metrics. With -j the
  // line is also the first row.
  static std::optional<MetricTable> StartingAt(absl::string_view line);

  bool has_heading() const { return !layout_.is_json; }
  // A Row for each metric that has a value. Nothing if the line is no row of this table.
  std::optional<std::vector<Row>> ParseRows(absl::string_view line) const;

 private:
  Layout layout_;
  std::vector<std::string> columns_;
};

}  // namespace profconv::perf_stat
