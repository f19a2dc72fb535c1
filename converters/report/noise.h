// How much a weight differs between two sides by chance. docs/regressions.md states the method.

#pragma once

#include <array>

#include "absl/types/span.h"
#include "converters/report/changes.h"

namespace profconv {

enum Side : uint8_t { kBefore, kAfter };

// How many runs a side has. They are averaged in a few batches, so that memory does not follow
// them.
struct SideSize {
  double runs = 0;
  double batches = 0;
};

// One weight, such as a function's self weight, over all batches.
class Series {
 public:
  // `mean` is the weight in an average run of the batch.
  void Add(Side side, double mean, double runs) {
    sums_[side] += runs * mean;
    squares_[side] += runs * mean * mean;
  }

 private:
  friend class Experiment;

  std::array<double, 2> sums_{};
  std::array<double, 2> squares_{};
};

// How the variance of a run follows the weight, for the functions of one program.
struct VarianceTrend {
  double At(double weight) const { return linear * std::abs(weight) + quadratic * weight * weight; }

  double linear = 0;     // From sampling.
  double quadratic = 0;  // From the machine.
  size_t series = 0;     // How many it was fitted to.
};

class Experiment {
 public:
  // `sample_weight` is what one sample weighs, or 0 if that is not known.
  Experiment(std::array<SideSize, 2> sides, double sample_weight)
      : sides_(sides), sample_weight_(sample_weight) {}

  Changes::NoiseFrom noise_from() const;

  double Mean(const Series& series, Side side) const {
    return series.sums_[side] / sides_[side].runs;
  }

  // A few runs say little about one function's variance, but many functions say much together.
  VarianceTrend FitTrend(absl::Span<const Series* const> all) const;

  // The standard error of the difference of the means. `moved` is weight that was measured under
  // another name on one side, which adds the variance that it had there.
  double Error(const Series& series, const VarianceTrend& trend, double moved = 0) const;

  // How many standard errors chance exceeds with the probability `level`.
  double Critical(double level, const VarianceTrend& trend) const;

 private:
  double degrees() const { return sides_[kBefore].batches + sides_[kAfter].batches - 2; }
  double PooledMean(const Series& series) const;
  double PooledVariance(const Series& series) const;

  std::array<SideSize, 2> sides_;
  double sample_weight_;
};

}  // namespace profconv
