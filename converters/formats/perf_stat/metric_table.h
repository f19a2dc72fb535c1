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
#include "converters/text/line_reader.h"

namespace profconv::perf_stat {

// Whether a line has the name of one of perf's usual metrics.
bool NamesOwnMetric(absl::string_view line);

class MetricTable {
 public:
  // The table that starts at the current line. With -j that line is also the first row. It only
  // peeks. Metrics may have any name under perf's title, or above rows with intervals. Elsewhere
  // the proof is one of the usual names.
  static std::optional<MetricTable> StartingAt(LineReader& lines, bool under_title);

  bool has_heading() const { return !layout_.is_json; }
  // A Row for each metric that has a value. Nothing if the line is no row of this table.
  std::optional<std::vector<Row>> ParseRows(absl::string_view line) const;

 private:
  static std::optional<MetricTable> FromFirstLine(absl::string_view line);

  Layout layout_;
  std::vector<std::string> columns_;
};

}  // namespace profconv::perf_stat
