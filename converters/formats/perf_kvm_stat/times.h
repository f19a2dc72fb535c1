// Works out what a table does not print: the time of each row, and the weight of missing rows.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/base/diagnostics.h"
#include "converters/formats/perf_kvm_stat/grammar.h"
#include "converters/plugin/claims.h"

namespace profconv::perf_kvm_stat {

inline constexpr double kShareRounding = 0.005;  // Percentages have two decimals.

struct Weights {
  std::vector<int64_t> times;  // For each row, in nanoseconds.
  int64_t hidden_samples = 0;
  int64_t hidden_time = 0;
};

// `rows` is not empty.
absl::StatusOr<Weights> Weigh(const std::vector<Row>& rows, const std::optional<Totals>& totals,
                              Diagnostics& diagnostics);

// Hands over the totals and the Samples% column, to be checked against the result.
void AddClaims(const std::vector<Row>& rows, const std::optional<Totals>& totals,
               const Weights& weights, Claims& claims);

// Whether the counts and percentages of two rows can be shares of the same total.
bool HaveOneTotal(const Row& a, const Row& b);

}  // namespace profconv::perf_kvm_stat
