#include "converters/formats/perf_kvm_stat/times.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "converters/base/status.h"
#include "converters/common/values/apportion.h"

namespace profconv::perf_kvm_stat {
namespace {

constexpr double kMeanRounding = 5;  // Nanoseconds: means are printed to 0.01 us.
// Larger sums are refused, so that no step below can overflow.
constexpr double kLargestSum = 1e18;

struct Range {
  double low = 0;
  double high = 0;
};

// How far a row's percentages may be from the truth. The browser cuts them to whole numbers.
double RoundingOf(const Row& row) {
  const bool cut = row.time.has_value() && row.sample_percent == std::floor(row.sample_percent);
  return cut ? 1 : kShareRounding;
}

double RoundingOf(const std::vector<Row>& rows) {
  double rounding = 1;
  for (const Row& row : rows) rounding = std::min(rounding, RoundingOf(row));
  return rounding;
}

// The times that agree both with a row's mean and with its share of the total.
Range RangeOf(const Row& row, std::optional<int64_t> total, Diagnostics& diagnostics) {
  const auto samples = static_cast<double>(row.samples);
  const auto mean = static_cast<double>(row.mean);
  const Range by_mean{samples * std::max(mean - kMeanRounding, 0.0),
                      samples * (mean + kMeanRounding)};
  if (!total.has_value()) return by_mean;
  const double point = static_cast<double>(*total) / 100;
  const Range both{
      std::max(by_mean.low, (row.time_percent - kShareRounding) * point - kMeanRounding),
      std::min(by_mean.high, (row.time_percent + kShareRounding) * point + kMeanRounding)};
  if (both.low <= both.high) return both;
  diagnostics.Report(Code::kSumMismatch, "a row's mean time does not fit its share of the total",
                     row.line, row.key);
  return by_mean;
}

// Each row gets the same point of its range: in a whole table the point at which the times add up
// to the total, and otherwise the middle.
std::vector<int64_t> TimesOf(const std::vector<Row>& rows, std::optional<int64_t> total, bool whole,
                             Diagnostics& diagnostics) {
  std::vector<int64_t> times;
  std::vector<double> widths;
  for (const Row& row : rows) {
    const Range range = row.time.has_value() ? Range{} : RangeOf(row, total, diagnostics);
    times.push_back(row.time.value_or(std::llround(range.low)));
    widths.push_back(range.high - range.low);
  }
  const double room = std::accumulate(widths.begin(), widths.end(), 0.0);
  const int64_t left = total.value_or(0) - std::accumulate(times.begin(), times.end(), int64_t{0});
  const bool fits = whole && total.has_value() && left >= 0 && static_cast<double>(left) <= room;
  const std::vector<int64_t> extra = Apportion(fits ? left : std::llround(room / 2), widths);
  for (size_t i = 0; i < rows.size(); ++i) times[i] += extra[i];
  return times;
}

// The weight that is missing beside `shown`, going by percentages that may each be too low by
// `rounding`.
int64_t RestByShares(const std::vector<Row>& rows, double Row::*share, double rounding,
                     int64_t shown) {
  double percent = 0;
  for (const Row& row : rows) percent += row.*share;
  const double slack = rounding * static_cast<double>(rows.size());
  if (percent <= 0 || percent + slack >= 100 - 1e-9) return 0;
  return std::llround(
      std::min(static_cast<double>(shown) * (100 - percent) / percent, kLargestSum));
}

}  // namespace

absl::StatusOr<Weights> Weigh(const std::vector<Row>& rows, const std::optional<Totals>& totals,
                              Diagnostics& diagnostics) {
  double bound = 0;
  int64_t samples = 0;
  for (const Row& row : rows) {
    bound += static_cast<double>(row.time.value_or(0)) +
             static_cast<double>(row.samples) * (static_cast<double>(row.mean) + kMeanRounding);
    if (bound > kLargestSum) return InputError(row.line, "the times do not fit in 64 bits");
    samples += row.samples;
  }
  const double rounding = RoundingOf(rows);
  Weights weights;
  weights.hidden_samples = totals.has_value()
                               ? totals->samples - samples
                               : RestByShares(rows, &Row::sample_percent, rounding, samples);
  const std::optional<int64_t> total = totals.has_value() ? totals->time : std::nullopt;
  weights.times = TimesOf(rows, total, /*whole=*/weights.hidden_samples == 0, diagnostics);
  const int64_t time = std::accumulate(weights.times.begin(), weights.times.end(), int64_t{0});
  if (weights.hidden_samples < 0) {
    weights.hidden_samples = 0;  // The claim of the total reports this.
  } else if (total.has_value()) {
    if (weights.hidden_samples > 0) weights.hidden_time = std::max<int64_t>(*total - time, 0);
  } else {
    weights.hidden_time = RestByShares(rows, &Row::time_percent, rounding, time);
    if (weights.hidden_samples > 0 || weights.hidden_time > 0) {
      diagnostics.Report(Code::kEstimated,
                         "the totals are missing, so they are worked out from percentages",
                         rows.back().line);
    }
  }
  return weights;
}

void AddClaims(const std::vector<Row>& rows, const std::optional<Totals>& totals,
               const Weights& weights, Claims& claims) {
  auto samples = static_cast<double>(weights.hidden_samples);
  for (const Row& row : rows) samples += static_cast<double>(row.samples);
  if (totals.has_value()) {
    Claim total{.type = "samples",
                .value = static_cast<double>(totals->samples),
                .source = "the last line",
                .line = totals->line};
    claims.push_back(total);
    total.type = "time";
    total.value = static_cast<double>(totals->time.value_or(0));
    total.tolerance = 2 * kMeanRounding * (samples + 1);
    if (totals->time.has_value()) claims.push_back(total);
    if (samples > static_cast<double>(totals->samples)) return;  // One warning is enough.
  }
  const double point = samples / 100;
  const double rounding = RoundingOf(rows) * point;
  // A total that is worked out from percentages has the rounding of all rows in it.
  const double doubt = totals.has_value() ? 0 : 2 * rounding * static_cast<double>(rows.size());
  std::map<absl::string_view, size_t> claim_of_key;
  for (const Row& row : rows) {
    const auto [it, added] = claim_of_key.try_emplace(row.key, claims.size());
    if (added) {
      claims.push_back({.of = Claim::Of::kSelf,
                        .function = row.key,
                        .type = "samples",
                        .tolerance = doubt + 1,
                        .source = "the Samples% column",
                        .line = row.line});
    }
    claims[it->second].value += row.sample_percent * point;
    claims[it->second].tolerance += rounding;
  }
}

bool HaveOneTotal(const Row& a, const Row& b) {
  const auto a_samples = static_cast<double>(a.samples);
  const auto b_samples = static_cast<double>(b.samples);
  return std::abs(a_samples * b.sample_percent - b_samples * a.sample_percent) <=
         a_samples * RoundingOf(b) + b_samples * RoundingOf(a);
}

}  // namespace profconv::perf_kvm_stat
