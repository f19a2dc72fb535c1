// What a table does not print: the time of each row, and what the rows that are missing had.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/base/diagnostics.h"
#include "converters/formats/perf_kvm_stat/grammar.h"

namespace profconv::perf_kvm_stat {

struct Weights {
  std::vector<int64_t> times;  // For each row, in nanoseconds.
  int64_t hidden_samples = 0;
  int64_t hidden_time = 0;
};

// `rows` is not empty.
absl::StatusOr<Weights> Weigh(const std::vector<Row>& rows, const std::optional<Totals>& totals,
                              Diagnostics& diagnostics);

}  // namespace profconv::perf_kvm_stat
