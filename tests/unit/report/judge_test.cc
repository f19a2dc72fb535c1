#include "converters/report/judge.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "converters/model/builder.h"
#include "converters/report/changes.h"
#include "converters/report/student_t.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

using Shares = std::map<std::string, double>;  // Of folded stacks.

Changes Judged(const std::vector<Shares>& before, const std::vector<Shares>& after,
               double sample_weight = 1, double threshold = 10) {
  ProfileBuilder builder;
  builder.AddSampleType("samples", "count");
  std::vector<Batch> batches;
  absl::flat_hash_map<std::string, StackId> stacks;
  for (const Side side : {kBefore, kAfter}) {
    for (const Shares& run : side == kBefore ? before : after) {
      batches.push_back({.side = side});
      for (const auto& [text, count] : run) {
        const auto [stack, added] = stacks.try_emplace(text, 0);
        if (added) {
          for (const absl::string_view name : absl::StrSplit(text, ';'))
            stack->second = builder.Push(stack->second, builder.InternFrame({.name = name}));
        }
        batches.back().samples.push_back(builder.NewSample(stack->second, 0));
        builder.Add(batches.back().samples.back(), 0, std::llround(count));
      }
    }
  }
  return JudgeChanges(std::move(builder).Finish().value(), batches, sample_weight, {threshold});
}

std::string Outcome(const Changes& changes) {
  return !changes.failed()             ? "passed"
         : changes.culprit.has_value() ? changes.functions[*changes.culprit].name
                                       : "the whole";
}

// Sixty functions: Hot has a tenth of the time, and the others share the rest by Zipf's law.
Shares SimulatedProgram() {
  Shares shares{{"main;Serve;Hot", 0.1}, {"main;Serve", 0.03}};
  double sum = 0;
  for (int i = 0; i < 56; ++i) sum += 1.0 / (i + 4);
  for (int i = 0; i < 56; ++i)
    shares[absl::StrCat(i % 2 == 0 ? "main;Serve;f" : "main;Load;f", i)] = 0.87 / sum / (i + 4);
  return shares;
}

class Simulation {
 public:
  // The share of comparisons that have the outcome `expected`, or that fail if it is "failed".
  double Rate(const Shares& before, const Shares& after, const std::string& expected,
              int comparisons = 100) {
    int right = 0;
    for (int i = 0; i < comparisons; ++i) {
      const std::vector<Shares> old_runs = Runs(before);
      const std::string outcome = Outcome(Judged(old_runs, Runs(after)));
      right += outcome == expected || (expected == "failed" && outcome != "passed") ? 1 : 0;
    }
    testing::Test::RecordProperty(expected, absl::StrCat(right, " of ", comparisons));
    return static_cast<double>(right) / comparisons;
  }

 private:
  static constexpr double kSamplesInRun = 10'000;

  // Five runs, with 3% of noise for each run and 3% for each function, and Poisson counts.
  std::vector<Shares> Runs(const Shares& shares) {
    std::vector<Shares> runs(5, shares);
    for (Shares& run : runs) {
      const double speed = 1 + 0.03 * Normal();
      for (auto& [stack, weight] : run)
        weight = Poisson(kSamplesInRun * weight * speed * (1 + 0.03 * Normal()));
    }
    return runs;
  }

  // The distributions of <random> differ between standard libraries.
  double Uniform() { return random_.Between(1, 1'000'000'000) / 1e9; }

  double Normal() {
    const double radius = std::sqrt(-2 * std::log(Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  double Poisson(double mean) {
    if (mean > 30) return mean + std::sqrt(mean) * Normal();
    double count = -1;
    for (double time = 0; time < mean; time -= std::log(Uniform())) ++count;
    return count;
  }

  Random random_{1};
};

class SimulatedGate : public testing::Test, public Simulation {
 protected:
  Shares before_ = SimulatedProgram();
  Shares after_ = before_;
};

TEST_F(SimulatedGate, PassesUnchangedRuns) {
  EXPECT_GE(Rate(before_, after_, "passed", 1000), 0.99);
}

TEST_F(SimulatedGate, CatchesAQuarterMoreInATenthOfTheTime) {
  after_["main;Serve;Hot"] *= 1.25;
  EXPECT_GE(Rate(before_, after_, "Hot"), 0.9);
}

TEST_F(SimulatedGate, CatchesGrowthSpreadOverSmallCallees) {
  for (int i = 0; i < 200; ++i) {
    const std::string stack = absl::StrCat("main;Encode;field", i);
    after_[stack] = 1.4 * (before_[stack] = 0.001);
  }
  EXPECT_GE(Rate(before_, after_, "Encode"), 0.9);
}

TEST_F(SimulatedGate, CatchesGrowthEverywhere) {
  for (auto& [stack, share] : after_) share *= 1.3;
  EXPECT_GE(Rate(before_, after_, "failed"), 0.9);
}

TEST_F(SimulatedGate, CatchesANewFunction) {
  after_["main;Serve;Audit"] = 0.1;
  EXPECT_GE(Rate(before_, after_, "Audit"), 0.9);
}

TEST_F(SimulatedGate, PassesARename) {
  after_.erase("main;Serve;Hot");
  after_["main;Serve;Warm"] = 0.1;
  EXPECT_GE(Rate(before_, after_, "passed"), 0.9);
}

TEST_F(SimulatedGate, PassesARenamedCaller) {
  after_.clear();
  for (const auto& [stack, share] : before_)
    after_[absl::StrReplaceAll(stack, {{"Serve", "Answer"}})] = share;
  EXPECT_GE(Rate(before_, after_, "passed"), 0.9);
}

TEST_F(SimulatedGate, CatchesGrowthBehindARename) {
  after_.erase("main;Serve;Hot");
  after_["main;Serve;Warm"] = 0.15;
  EXPECT_GE(Rate(before_, after_, "Warm"), 0.9);
}

TEST_F(SimulatedGate, PassesInlining) {
  after_.erase("main;Serve;Hot");
  after_["main;Serve"] += 0.1;
  EXPECT_GE(Rate(before_, after_, "passed"), 0.9);
}

TEST_F(SimulatedGate, PassesASplitIntoSiblings) {
  after_["main;Serve;Hot"] = after_["main;Serve;Rest"] = 0.05;
  EXPECT_GE(Rate(before_, after_, "passed"), 0.9);
}

TEST_F(SimulatedGate, PassesASplitIntoCallerAndCallee) {
  after_["main;Serve;Hot"] = after_["main;Serve;Hot;Rest"] = 0.05;
  EXPECT_GE(Rate(before_, after_, "passed"), 0.9);
}

TEST_F(SimulatedGate, DoesNotLetAGainElsewhereHideALoss) {
  after_["main;Serve;Hot"] += 0.04;
  after_["main;Serve;f0"] -= 0.04;
  EXPECT_GE(Rate(before_, after_, "Hot"), 0.9);
}

std::vector<Shares> RunsOfOneFunction(const std::vector<double>& weights) {
  std::vector<Shares> runs;
  runs.reserve(weights.size());
  for (const double weight : weights) runs.push_back({{"f", weight}});
  return runs;
}

TEST(Judge, CriticalValuesAgreeWithPrintedTables) {
  EXPECT_NEAR(CriticalT(0.05, 1), 6.314, 0.001);
  EXPECT_NEAR(CriticalT(0.025, 2), 4.303, 0.001);
  EXPECT_NEAR(CriticalT(0.01, 5), 3.365, 0.001);
  EXPECT_NEAR(CriticalT(0.001, 8), 4.501, 0.001);
  EXPECT_NEAR(CriticalT(0.0005, 30), 3.646, 0.001);
  EXPECT_NEAR(CriticalT(0.025, kNormalDegrees), 1.960, 0.001);
}

TEST(Judge, NoiseOfRunsIsStudents) {
  // Both variances are 100. Six runs have 4 degrees of freedom, for which t is 5.951 at 0.2%.
  const Changes changes =
      Judged(RunsOfOneFunction({90, 100, 110}), RunsOfOneFunction({150, 160, 170}));
  EXPECT_NEAR(changes.whole.noise.value_or(0), 5.951 * std::sqrt(200.0 / 3), 0.01);
  EXPECT_EQ(changes.whole.verdict, Verdict::kRegression);
}

TEST(Judge, OneRunASideGoesByCountsOfSamples) {
  const auto judge = [](double sample_weight) {
    return Judged(RunsOfOneFunction({1000}), RunsOfOneFunction({1500}), sample_weight).whole;
  };
  EXPECT_NEAR(judge(1).noise.value_or(0), 2.878 * 50, 0.02);
  EXPECT_EQ(judge(1).verdict, Verdict::kRegression);
  EXPECT_EQ(judge(100).verdict, Verdict::kUnclear);  // From 10 samples to 15.
}

TEST(Judge, AFewSamplesThatAgreeByChanceProveNothing) {
  EXPECT_FALSE(Judged(RunsOfOneFunction({3, 3, 3}), RunsOfOneFunction({4, 4, 4}), 1).failed());
  // Exact values, such as counts of instructions.
  EXPECT_TRUE(Judged(RunsOfOneFunction({3, 3, 3}), RunsOfOneFunction({4, 4, 4}), 0).failed());
}

TEST(Judge, NamesThePathToTheCulprit) {
  const Changes changes = Judged({{{"main;a;b;leaf", 1000}, {"main;c;leaf", 900}}},
                                 {{{"main;a;b;leaf", 3000}, {"main;c;leaf", 900}}});
  EXPECT_EQ(Outcome(changes), "leaf");
  EXPECT_THAT(changes.callers_of_culprit, testing::ElementsAre("main", "a", "b"));
}

}  // namespace
}  // namespace profconv::test
