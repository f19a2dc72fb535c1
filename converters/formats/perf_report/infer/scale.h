// What one event's weights are measured in.

#pragma once

#include <cstdint>

#include "converters/formats/perf_report/infer/style.h"
#include "converters/formats/perf_report/table/printed_table.h"

namespace profconv::perf_report {

// What arithmetic in doubles may lose, as a share of the total.
inline constexpr double kNoise = 1e-13;

struct Scale {
  // The weight of a row without its callees.
  double SelfOf(const Figures& figures) const;
  double FromPercent(double percent) const;

  enum Basis { kPeriods, kPercentOfCount, kPercentAlone, kSamplesAlone };
  Basis basis = kPercentAlone;
  double total = 0;  // What 100% is.
  bool percentages_are_exact() const { return equal_samples > 0 && !by_samples_column; }
  // How far a weight that comes from a percentage may be off.
  double rounding = 0;
  // If all samples have the same period, and either there are few of them or a Samples column
  // counts them, each row has one exact count. This is then the number of samples, and otherwise 0.
  int64_t equal_samples = 0;
  bool by_samples_column = false;  // Then Self is that column times the period.
};

// For one event of the table's group.
Scale ScaleOf(const PrintedTable& table, const Style& style, size_t member);

}  // namespace profconv::perf_report
