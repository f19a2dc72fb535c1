#include "converters/transforms/judge.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "converters/model/samples.h"
#include "converters/model/units.h"
#include "converters/transforms/student_t.h"

namespace profconv {
namespace {

// A difference below this share of a weight comes from the rounding of doubles.
constexpr double kRoundingError = 1e-9;

// The mean and the spread of one weight over the runs of one side.
struct Spread {
  static Spread Of(absl::Span<const double> weights) {
    Spread spread{.runs = static_cast<double>(weights.size())};
    for (const double weight : weights) spread.mean += weight;
    spread.mean /= spread.runs;
    if (weights.size() == 1) return spread;
    for (const double weight : weights) spread.variance += std::pow(weight - spread.mean, 2);
    spread.variance /= spread.runs - 1;
    return spread;
  }

  double runs = 0;
  double mean = 0;
  double variance = 0;  // Of one run.
};

// The standard error of a difference of means, and the degrees of freedom of that estimate.
struct Uncertainty {
  double error = 0;
  int degrees = kNormalDegrees;
};

// If nothing has changed, both sides vary alike, so their variances are pooled. With five runs a
// side that catches more regressions than Welch's test, and it works for a side with one run too.
Uncertainty UncertaintyOfRuns(const Spread& before, const Spread& after) {
  const double degrees = before.runs + after.runs - 2;
  const double variance =
      ((before.runs - 1) * before.variance + (after.runs - 1) * after.variance) / degrees;
  return {std::sqrt(variance * (1 / before.runs + 1 / after.runs)), static_cast<int>(degrees)};
}

// The mean weight of one sample, or 0 if any run does not tell.
double MeanSampleWeight(absl::Span<const RunWeights> runs) {
  double sum = 0;
  for (const RunWeights& run : runs) {
    if (run.sample_weight == 0) return 0;
    sum += run.sample_weight * run.scale;
  }
  return sum / static_cast<double>(runs.size());
}

// Turns the weights that one function has in all runs, those before first, into a Change.
class Referee {
 public:
  Referee(absl::Span<const RunWeights> before, absl::Span<const RunWeights> after)
      : runs_before_(before.size()),
        sample_before_(MeanSampleWeight(before)),
        sample_after_(MeanSampleWeight(after)) {
    if (before.size() + after.size() > 2) {
      noise_from_ = Changes::NoiseFrom::kRuns;
    } else if (sample_before_ > 0 && sample_after_ > 0) {
      noise_from_ = Changes::NoiseFrom::kSampleCounts;
    }
  }

  Changes::NoiseFrom noise_from() const { return noise_from_; }

  Change Means(std::string name, absl::Span<const double> weights) const {
    return {std::move(name), Spread::Of(weights.first(runs_before_)).mean,
            Spread::Of(weights.subspan(runs_before_)).mean};
  }

  // `tests` is the number of functions that share the false alarm rate.
  std::optional<double> Noise(absl::Span<const double> weights, size_t tests) {
    if (noise_from_ == Changes::NoiseFrom::kNothing) return std::nullopt;
    const Uncertainty uncertainty = UncertaintyOf(weights);
    const int degrees = std::min(uncertainty.degrees, kNormalDegrees);
    const auto [critical, added] = critical_values_.try_emplace({tests, degrees});
    if (added) critical->second = CriticalT(kFalseAlarmRate / static_cast<double>(tests), degrees);
    return critical->second * uncertainty.error;
  }

 private:
  Uncertainty UncertaintyOf(absl::Span<const double> weights) const {
    Spread before = Spread::Of(weights.first(runs_before_));
    Spread after = Spread::Of(weights.subspan(runs_before_));
    if (noise_from_ == Changes::NoiseFrom::kSampleCounts) {
      // The variance of a Poisson count is the count.
      return {
          std::sqrt(sample_before_ * std::abs(before.mean) + sample_after_ * std::abs(after.mean))};
    }
    // Runs with few samples can agree by chance, as in 3, 3, 3. A count can be off by one sample.
    before.variance = std::max(before.variance, sample_before_ * sample_before_);
    after.variance = std::max(after.variance, sample_after_ * sample_after_);
    return UncertaintyOfRuns(before, after);
  }

  size_t runs_before_;
  double sample_before_;
  double sample_after_;
  Changes::NoiseFrom noise_from_ = Changes::NoiseFrom::kNothing;
  std::map<std::pair<size_t, int>, double> critical_values_;
};

// The weights of all runs, those before first.
struct WeightsByRun {
  WeightsByRun(absl::Span<const RunWeights> before, absl::Span<const RunWeights> after) {
    const size_t runs = before.size() + after.size();
    for (size_t i = 0; i < runs; ++i) {
      const RunWeights& run = i < before.size() ? before[i] : after[i - before.size()];
      const auto scaled = [&](int64_t weight) { return static_cast<double>(weight) * run.scale; };
      int64_t sum = run.table.not_shown.self + run.table.without_frames;
      for (const FunctionWeight& function : run.table.functions) {
        if (function.self == 0) continue;
        functions.try_emplace(function.name, runs).first->second[i] = scaled(function.self);
        sum += function.self;
      }
      not_shown.push_back(scaled(run.table.not_shown.self));
      total.push_back(scaled(sum));
    }
  }

  std::map<absl::string_view, std::vector<double>> functions;
  std::vector<double> not_shown;
  std::vector<double> total;
};

bool Matters(const Change& function, const Change& total, const Gate& gate) {
  const auto is_large = [&](double weight, double whole) {
    return weight != 0 && 100 * std::abs(weight) >= gate.min_share * std::abs(whole);
  };
  return is_large(function.before, total.before) || is_large(function.after, total.after);
}

// Where the noise is not known, the gate goes by its threshold alone.
Verdict VerdictOn(const Change& change, const Gate& gate) {
  const double rounding = kRoundingError * std::abs(change.before);
  if (std::abs(change.difference()) <= change.noise.value_or(0) + rounding)
    return Verdict::kUnclear;
  if (gate.fail_above.has_value() &&
      change.difference() > *gate.fail_above / 100 * std::abs(change.before) + rounding)
    return Verdict::kRegression;
  if (!change.noise.has_value()) return Verdict::kUnclear;
  return change.difference() > 0 ? Verdict::kGrown : Verdict::kShrunk;
}

}  // namespace

Changes JudgeChanges(absl::Span<const RunWeights> before, absl::Span<const RunWeights> after,
                     const Gate& gate) {
  const WeightsByRun weights(before, after);
  Referee referee(before, after);
  Changes changes{.runs_before = before.size(),
                  .runs_after = after.size(),
                  .noise_from = referee.noise_from(),
                  .gate = gate,
                  .total = referee.Means("", weights.total),
                  .not_shown = referee.Means(std::string(kNotShown), weights.not_shown)};
  changes.total.noise = referee.Noise(weights.total, 1);

  size_t judged = 0;
  for (const auto& [name, by_run] : weights.functions) {
    changes.functions.push_back(referee.Means(std::string(name), by_run));
    judged += Matters(changes.functions.back(), changes.total, gate) ? 1 : 0;
  }
  for (Change& change : changes.functions) {
    change.noise = referee.Noise(weights.functions.at(change.name), std::max<size_t>(judged, 1));
    if (Matters(change, changes.total, gate)) change.verdict = VerdictOn(change, gate);
  }
  std::stable_sort(changes.functions.begin(), changes.functions.end(),
                   [](const Change& a, const Change& b) {
                     return std::pair(a.verdict, -std::abs(a.difference())) <
                            std::pair(b.verdict, -std::abs(b.difference()));
                   });
  return changes;
}

Changes ChangesIn(const Profile& comparison) {
  const auto weights_of = [&](int type) {
    Profile side = comparison;
    KeepTypes({type}, side);
    return RunWeights{FunctionTable::Of(side), InUnits(1, side.type(0).decimals())};
  };
  const RunWeights before = weights_of(0);
  const RunWeights after = weights_of(1);
  Changes changes = JudgeChanges({&before, 1}, {&after, 1}, {});
  changes.type_name = "weight";
  changes.unit = std::string(comparison.type_unit(1));
  return changes;
}

}  // namespace profconv
