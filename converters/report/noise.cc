#include "converters/report/noise.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "converters/report/changes.h"
#include "converters/report/student_t.h"

namespace profconv {
namespace {

constexpr size_t kFewestForTrend = 4;

// A trend makes a variance as certain as this many times the runs would.
constexpr double kGainOfTrend = 4;

double Median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

Changes::NoiseFrom Experiment::noise_from() const {
  if (degrees() > 0) return Changes::NoiseFrom::kRuns;
  return sample_weight_ > 0 ? Changes::NoiseFrom::kSampleCounts : Changes::NoiseFrom::kNothing;
}

double Experiment::PooledMean(const Series& series) const {
  return (std::abs(Mean(series, kBefore)) + std::abs(Mean(series, kAfter))) / 2;
}

// If nothing has changed, both sides vary alike. With five runs a side, pooling catches more
// regressions than Welch's test, and it works for a side with one run too.
double Experiment::PooledVariance(const Series& series) const {
  double squares = 0;
  for (const Side side : {kBefore, kAfter})
    squares += series.squares_[side] - series.sums_[side] * Mean(series, side);
  return std::max(squares, 0.0) / degrees();
}

// Medians, so that a few erratic functions do not blunt the test for all others.
VarianceTrend Experiment::FitTrend(absl::Span<const Series* const> all) const {
  if (noise_from() != Changes::NoiseFrom::kRuns || all.size() < kFewestForTrend) return {};
  // The median of a chi-squared variable is below its mean by this factor (Wilson and Hilferty).
  const double median_to_mean = std::pow(1 - 2 / (9 * degrees()), -3);
  const auto median_of = [&](const auto& figure) {
    std::vector<double> values;
    for (const Series* series : all)
      values.push_back(figure(PooledVariance(*series) * median_to_mean, PooledMean(*series)));
    return Median(std::move(values));
  };
  const double beyond_sampling = median_of([&](double variance, double mean) {
    return (variance - sample_weight_ * mean) / (mean * mean);
  });
  const VarianceTrend shape{sample_weight_, std::max(beyond_sampling, 0.0)};
  if (shape.At(1) == 0) return {};
  // A timer samples steady code more evenly than chance would, so the factor may be below 1.
  const double factor =
      median_of([&](double variance, double mean) { return variance / shape.At(mean); });
  return {factor * shape.linear, factor * shape.quadratic, all.size()};
}

double Experiment::Error(const Series& series, const VarianceTrend& trend, double moved) const {
  if (noise_from() != Changes::NoiseFrom::kRuns) {
    // The variance of a Poisson count is the count.
    return std::sqrt(sample_weight_ * (2 * PooledMean(series) + std::abs(moved)));
  }
  // Runs with few samples can agree by chance, as in 3, 3, 3. A count can be off by one sample.
  const double variance = std::max(
      {PooledVariance(series), trend.At(PooledMean(series)), sample_weight_ * sample_weight_});
  const double of_moved = std::max(trend.At(moved), moved != 0 ? variance : 0);
  return std::sqrt((variance + of_moved / 2) *
                   (1 / sides_[kBefore].runs + 1 / sides_[kAfter].runs));
}

double Experiment::Critical(double level, const VarianceTrend& trend) const {
  if (noise_from() != Changes::NoiseFrom::kRuns) return CriticalT(level, kNormalDegrees);
  return CriticalT(level, static_cast<int>(degrees() * (trend.series > 0 ? kGainOfTrend : 1)));
}

}  // namespace profconv
