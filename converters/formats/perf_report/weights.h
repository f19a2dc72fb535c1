// Turns a table's printed numbers into weights.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/base/diagnostics.h"
#include "converters/formats/perf_report/style.h"
#include "converters/formats/perf_report/table.h"

namespace profconv::perf_report {

// What one event's weights are measured in.
struct Scale {
  // The weight of a row without its callees.
  double SelfOf(const Figures& figures) const;
  double FromPercent(double percent) const;

  enum Basis { kPeriods, kPercentOfCount, kPercentAlone, kSamplesAlone };
  Basis basis = kPercentAlone;
  double total = 0;  // What 100% is.
  // How far a weight that comes from a percentage may be off.
  double rounding = 0;
  // If all samples have one period and are few enough, each percentage can only be one number of
  // them. Then this is how many there are, and weights are exact. Else 0.
  int64_t equal_samples = 0;
};

// For one event of the table's group.
Scale ScaleOf(const Table& table, const Style& style, size_t member);

struct Weighing {
  double rounding = 0;    // Of a node's weight.
  bool unpruned = false;  // The trees show branches so small that none can have been left out.
  bool counted = false;   // The trees' values were numbers of samples,
  bool uneven = false;    // which differ in weight.
};

// Sets the weights of the entries and of their nodes, and puts back a first frame that perf left
// out. A tree whose branches do not fit is dropped with a warning; if most do not, that is an
// error.
absl::StatusOr<Weighing> Weigh(const Style& style, const Scale& scale, Table& table,
                               Diagnostics& diagnostics);

}  // namespace profconv::perf_report
