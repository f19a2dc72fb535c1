#include "converters/report/judge.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/types/span.h"
#include "converters/model/units.h"
#include "converters/report/call_tree.h"
#include "converters/report/changes.h"
#include "converters/report/moves.h"

namespace profconv {
namespace {

// The chance of a false alarm, which is 0.9% in all. Within a kind, each function gets a part in
// proportion to its weight (a weighted Bonferroni correction).
constexpr double kLevelOfSelf = 0.004;
constexpr double kLevelOfTotals = 0.003;
constexpr double kLevelOfWhole = 0.002;

// A change of this many standard errors may be one end of a move.
constexpr double kErrorsForMove = 2;

// A difference below this share of a weight comes from the rounding of doubles.
constexpr double kRoundingError = 1e-9;

// The weights of all batches. Functions go by the index of their name, and the empty stack is last.
struct Measurements {
  Measurements(const Profile& profile, const CallTree& tree, absl::Span<const Batch> batches)
      : self(tree.names().size() + 1), total(self.size()) {
    for (const Batch& batch : batches) {
      sides[batch.side].runs += static_cast<double>(batch.runs);
      ++sides[batch.side].batches;
    }
    for (std::vector<double>& side : nodes) side.resize(tree.size());
    for (const Batch& batch : batches) Add(profile, tree, batch);
  }

  void Add(const Profile& profile, const CallTree& tree, const Batch& batch) {
    const auto runs = static_cast<double>(batch.runs);
    const auto weigh = [&](int type) {
      std::vector<double> weights(tree.size());
      for (const SampleId sample : batch.samples)
        weights[tree.node_of(profile.stack_of(sample))] +=
            static_cast<double>(profile.value(sample, type)) * batch.scale / runs;
      return weights;
    };
    const std::vector<double> weights = weigh(batch.type);
    for (uint32_t node = 0; node < tree.size(); ++node)
      nodes[batch.side][node] += weights[node] * runs / sides[batch.side].runs;
    whole.Add(batch.side, std::accumulate(weights.begin(), weights.end(), 0.0), runs);
    KeyedTree::Sums<double> sums = tree.by_function().Sum(weights);
    if (const int column = profile.self_column_of(batch.type); column >= 0) {
      sums.self = tree.by_function().Sum(weigh(column)).self;
      for (size_t i = 0; i < sums.self.size(); ++i)
        sums.total[i] = std::max(sums.total[i], sums.self[i]);
    }
    sums.self.push_back(weights[0]);
    sums.total.push_back(weights[0]);
    for (size_t i = 0; i < self.size(); ++i) {
      self[i].Add(batch.side, sums.self[i], runs);
      total[i].Add(batch.side, sums.total[i], runs);
    }
  }

  std::array<SideSize, 2> sides;
  Series whole;
  std::vector<Series> self;
  std::vector<Series> total;
  std::array<std::vector<double>, 2> nodes;  // For each side, the mean self weight of each node.
};

// Where the noise is not known, the gate goes by its threshold alone.
Verdict VerdictOn(const Change& change, const Gate& gate) {
  const double noise = change.noise.value_or(0) +
                       kRoundingError * std::max(std::abs(change.before), std::abs(change.after));
  // What has moved away can excuse a loss, but must not turn a steady weight into a regression.
  const double gain = change.difference() - std::max(change.moved, 0.0);
  const double loss = std::min(change.moved, 0.0) - change.difference();
  const double base = std::abs(change.before) + std::max(change.moved, 0.0);
  if (gain > noise && gate.fail_above.has_value() &&
      gain > (*gate.fail_above / 100 + kRoundingError) * base)
    return Verdict::kRegression;
  if (std::abs(change.difference()) <= noise) return Verdict::kUnclear;
  if (gain <= noise && loss <= noise) return Verdict::kMoved;
  if (!change.noise.has_value()) return Verdict::kUnclear;
  return gain > noise ? Verdict::kGrown : Verdict::kShrunk;
}

class Judge {
 public:
  Judge(const Profile& profile, absl::Span<const Batch> batches, double sample_weight,
        const Gate& gate)
      : tree_(profile),
        measured_(profile, tree_, batches),
        experiment_(measured_.sides, sample_weight) {
    changes_.runs_before = static_cast<size_t>(measured_.sides[kBefore].runs);
    changes_.runs_after = static_cast<size_t>(measured_.sides[kAfter].runs);
    changes_.noise_from = experiment_.noise_from();
    changes_.gate = gate;
    changes_.whole = MeansOf(measured_.whole);
    for (size_t i = 0; i < measured_.self.size(); ++i) {
      changes_.functions.push_back({i < tree_.names().size() ? tree_.names()[i] : kNoFrames,
                                    MeansOf(measured_.self[i]), MeansOf(measured_.total[i])});
    }
  }

  Changes Run() && {
    changes_.whole.noise = NoiseOf(measured_.whole, {}, 0, experiment_.Critical(kLevelOfWhole, {}));
    changes_.whole.verdict = VerdictOn(changes_.whole, changes_.gate);

    const Family self = FamilyOf(&FunctionChange::self, measured_.self);
    const std::vector<double> moved =
        FindMoves(tree_, measured_.nodes[kBefore], measured_.nodes[kAfter], Fates(self.trend));
    const KeyedTree::Sums<double> sums = tree_.by_function().Sum(moved);
    for (size_t i = 0; i < sums.self.size(); ++i) {
      changes_.functions[i].self.moved = sums.self[i];
      changes_.functions[i].total.moved = sums.total[i];
    }
    Test(self, kLevelOfSelf);
    Test(FamilyOf(&FunctionChange::total, measured_.total), kLevelOfTotals);
    for (FunctionChange& function : changes_.functions) {
      if (!HasCallees(function)) function.total = function.self;
    }

    std::vector<double> growth(tree_.size());
    for (uint32_t node = 0; node < tree_.size(); ++node)
      growth[node] = measured_.nodes[kAfter][node] - measured_.nodes[kBefore][node] - moved[node];
    growth = tree_.WithCallees(std::move(growth));
    MarkThoseThatPassOn(growth);
    KeepOnlyFunctions(FindCulprit(growth));
    return std::move(changes_);
  }

 private:
  // The weights of one kind, self or total, which share a trend and a chance of a false alarm.
  struct Family {
    Change FunctionChange::*weight;
    const std::vector<Series>& series;
    VarianceTrend trend;
    double judged_weight = 0;
  };

  static bool HasCallees(const FunctionChange& function) {
    const auto differs = [](double total, double self) {
      return std::abs(total - self) > kRoundingError * std::abs(total);
    };
    return differs(function.total.before, function.self.before) ||
           differs(function.total.after, function.self.after);
  }

  static double SizeOf(const Change& change) {
    return std::abs(change.before) + std::abs(change.after);
  }

  Change MeansOf(const Series& series) const {
    return {experiment_.Mean(series, kBefore), experiment_.Mean(series, kAfter)};
  }

  bool IsJudged(const FunctionChange& function, Change FunctionChange::*weight) const {
    if (function.name == kNotShown || (weight == &FunctionChange::total && !HasCallees(function)))
      return false;
    const auto is_large = [&](double part, double whole) {
      return part != 0 && 100 * std::abs(part) >=
                              changes_.gate.min_share * std::abs(whole) * (1 - kRoundingError);
    };
    return is_large((function.*weight).before, changes_.whole.before) ||
           is_large((function.*weight).after, changes_.whole.after);
  }

  Family FamilyOf(Change FunctionChange::*weight, const std::vector<Series>& series) const {
    Family family{weight, series};
    std::vector<const Series*> judged;
    for (size_t i = 0; i < series.size(); ++i) {
      if (!IsJudged(changes_.functions[i], weight)) continue;
      judged.push_back(&series[i]);
      family.judged_weight += SizeOf(changes_.functions[i].*weight);
    }
    family.trend = experiment_.FitTrend(judged);
    return family;
  }

  std::vector<Fate> Fates(const VarianceTrend& trend) const {
    std::vector<Fate> fates(tree_.names().size());
    for (size_t i = 0; i < fates.size(); ++i) {
      const FunctionChange& function = changes_.functions[i];
      fates[i] = PresenceOf(function.total.before, function.total.after);
      const double difference = function.self.difference();
      if (fates[i] == Fate::kSteady &&
          std::abs(difference) > kErrorsForMove * experiment_.Error(measured_.self[i], trend))
        fates[i] = difference > 0 ? Fate::kGrown : Fate::kShrunk;
    }
    return fates;
  }

  std::optional<double> NoiseOf(const Series& series, const VarianceTrend& trend, double moved,
                                double critical) const {
    if (changes_.noise_from == Changes::NoiseFrom::kNothing) return std::nullopt;
    return critical * experiment_.Error(series, trend, moved);
  }

  void Test(const Family& family, double level) {
    // A weight that is not judged gets the noise that it would have as the smallest that is.
    const double smallest = changes_.gate.min_share / 100 * SizeOf(changes_.whole);
    const auto critical_for = [&](double size) {
      return experiment_.Critical(
          level * (size > 0 && size < family.judged_weight ? size / family.judged_weight : 1),
          family.trend);
    };
    const double critical_of_smallest = critical_for(smallest);
    for (size_t i = 0; i < family.series.size(); ++i) {
      Change& change = changes_.functions[i].*family.weight;
      const bool judged = IsJudged(changes_.functions[i], family.weight);
      change.noise = NoiseOf(family.series[i], family.trend, change.moved,
                             judged ? critical_for(SizeOf(change)) : critical_of_smallest);
      if (judged) change.verdict = VerdictOn(change, changes_.gate);
    }
  }

  // `growth` has that of each node, with its callees.
  void MarkThoseThatPassOn(const std::vector<double>& growth) {
    std::vector<FunctionChange>& functions = changes_.functions;
    std::vector<double> in_callees(functions.size());
    // With a gate, only a regression explains a regression.
    const auto is_finding = [failed = changes_.failed()](const FunctionChange& function) {
      return failed ? function.fails()
                    : std::min(function.self.verdict, function.total.verdict) <= Verdict::kShrunk;
    };
    std::vector<bool> findings;
    findings.reserve(functions.size());
    for (const FunctionChange& function : functions) findings.push_back(is_finding(function));
    std::vector<uint32_t> found_caller(tree_.size());  // The nearest node that is a finding, or 0.
    for (uint32_t node = 1; node < tree_.size(); ++node) {
      const uint32_t caller = found_caller[tree_.parent(node)];
      const bool found = findings[tree_.name(node)] && tree_.by_function().is_outermost(node);
      found_caller[node] = found ? node : caller;
      if (found && caller != 0) in_callees[tree_.name(caller)] += growth[node];
    }
    for (size_t i = 0; i < functions.size(); ++i) {
      const FunctionChange& function = functions[i];
      functions[i].only_passes_on =
          function.self.verdict > (function.fails() ? Verdict::kRegression : Verdict::kShrunk) &&
          (!findings[i] || in_callees[i] / function.total.growth() >= 0.5);
    }
  }

  // Returns its name, or the empty text.
  std::string FindCulprit(const std::vector<double>& growth) {
    const auto failing_growth = [](const Change& change) {
      return change.verdict == Verdict::kRegression ? change.growth() : 0;
    };
    std::vector<double> amounts;
    for (const FunctionChange& function : changes_.functions)
      amounts.push_back(std::max(failing_growth(function.self), failing_growth(function.total)));
    const double enough =
        std::max(*absl::c_max_element(amounts), failing_growth(changes_.whole)) / 2;
    if (enough <= 0) return "";

    std::vector<uint32_t> depths(tree_.size());
    std::vector<uint32_t> main_nodes(amounts.size());  // Where each function grew most.
    for (uint32_t node = 1; node < tree_.size(); ++node) {
      depths[node] = depths[tree_.parent(node)] + 1;
      uint32_t& known = main_nodes[tree_.name(node)];
      if (known == 0 || growth[node] > growth[known]) known = node;
    }
    // A function that grew on many paths may have its main node above one of its other callers.
    const auto rank = [&](size_t i) {
      return std::tuple(amounts[i] >= enough, !changes_.functions[i].only_passes_on,
                        depths[main_nodes[i]], amounts[i]);
    };
    size_t best = 0;
    for (size_t i = 1; i < amounts.size(); ++i) best = rank(i) > rank(best) ? i : best;
    if (amounts[best] < enough) return "";
    for (uint32_t node = tree_.parent(main_nodes[best]); node != 0; node = tree_.parent(node))
      changes_.callers_of_culprit.push_back(tree_.name_of(node));
    absl::c_reverse(changes_.callers_of_culprit);
    return changes_.functions[best].name;
  }

  void KeepOnlyFunctions(const std::string& culprit) {
    std::vector<FunctionChange>& kept = changes_.functions;
    for (FunctionChange& function : std::exchange(kept, {})) {
      if (function.name == kNotShown) {
        changes_.not_shown = function.self;
      } else if (SizeOf(function.self) + SizeOf(function.total) != 0) {
        if (function.name == culprit) changes_.culprit = kept.size();
        kept.push_back(std::move(function));
      }
    }
  }

  const CallTree tree_;
  const Measurements measured_;
  const Experiment experiment_;
  Changes changes_;
};

}  // namespace

Changes JudgeChanges(const Profile& profile, absl::Span<const Batch> batches, double sample_weight,
                     const Gate& gate) {
  Changes changes = Judge(profile, batches, sample_weight, gate).Run();
  changes.type_name = std::string(profile.type_name(batches[0].type));
  changes.unit = std::string(profile.type_unit(batches[0].type));
  return changes;
}

Changes ChangesIn(const Profile& comparison) {
  std::vector<SampleId> samples(comparison.sample_count());
  std::iota(samples.begin(), samples.end(), 0);
  const auto batch = [&](Side side) {
    return Batch{side, 1, side, InUnits(1, comparison.type(side).decimals()), samples};
  };
  Changes changes = JudgeChanges(comparison, {batch(kBefore), batch(kAfter)}, 0, {});
  changes.type_name = "weight";
  return changes;
}

}  // namespace profconv
