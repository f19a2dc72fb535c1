#include "converters/report/judge.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/report/changes.h"
#include "converters/report/student_t.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

// Runs of one function, "f", with these weights.
std::vector<RunWeights> RunsOfOneFunction(const std::vector<int64_t>& weights,
                                          double sample_weight = 0) {
  std::vector<RunWeights> runs;
  runs.reserve(weights.size());
  for (const int64_t weight : weights)
    runs.push_back({{.functions = {{"f", weight, weight}}}, 1, sample_weight});
  return runs;
}

// Sixty functions, of which f0 has a tenth of the time and the others share the rest.
class SimulatedProgram {
 public:
  static constexpr int kFunctions = 60;

  // With `even`, every function is large enough to be judged. Otherwise they follow Zipf's law.
  SimulatedProgram(uint64_t seed, bool even) : random_(seed), shares_(kFunctions) {
    double sum = 0;
    for (int i = 1; i < kFunctions; ++i) sum += shares_[i] = even ? 1 : 1.0 / (i + 2);
    for (double& share : shares_) share *= 0.9 / sum;
    shares_[0] = 0.1;
  }

  // Five runs, with 3% of noise for each run and 3% for each function.
  std::vector<RunWeights> Runs(double growth_of_first) {
    std::vector<RunWeights> runs(5);
    for (RunWeights& run : runs) {
      const double speed = 1 + 0.03 * Normal();
      for (int i = 0; i < kFunctions; ++i) {
        const double share = shares_[i] * (i == 0 ? 1 + growth_of_first : 1);
        const int64_t weight = std::llround(1e9 * share * speed * (1 + 0.03 * Normal()));
        run.table.functions.push_back({absl::StrCat("f", i), weight, weight});
      }
    }
    return runs;
  }

 private:
  double Uniform() { return random_.Between(1, 1'000'000'000) / 1e9; }
  // Box and Muller's method, since std::normal_distribution differs between standard libraries.
  double Normal() {
    const double radius = std::sqrt(-2 * std::log(Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  Random random_;
  std::vector<double> shares_;
};

// The share of comparisons that fail the gate. With a growth, only a failure of f0 counts.
double ShareOfFailures(bool even, double growth, double threshold) {
  constexpr int kComparisons = 400;
  SimulatedProgram program(1, even);
  int failures = 0;
  for (int i = 0; i < kComparisons; ++i) {
    const std::vector<RunWeights> before = program.Runs(0);
    const Changes changes = JudgeChanges(before, program.Runs(growth), {threshold});
    const Change& worst = changes.functions.front();
    failures +=
        worst.verdict == Verdict::kRegression && (growth == 0 || worst.name == "f0") ? 1 : 0;
  }
  return static_cast<double>(failures) / kComparisons;
}

TEST(Judge, UnchangedRunsRarelyFail) {
  for (const bool even : {false, true}) {
    EXPECT_LE(ShareOfFailures(even, 0, 10), 0.05);
    // With no threshold to help, the test alone must keep the rate.
    EXPECT_LE(ShareOfFailures(even, 0, 0), 0.05);
  }
}

TEST(Judge, AQuarterMoreInATenthOfTheTimeIsCaught) {
  for (const bool even : {false, true}) EXPECT_GE(ShareOfFailures(even, 0.25, 10), 0.9);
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
  // Both variances are 100. Six runs have 4 degrees of freedom, for which t is 2.132.
  const Changes changes =
      JudgeChanges(RunsOfOneFunction({90, 100, 110}), RunsOfOneFunction({110, 120, 130}), {10});
  EXPECT_NEAR(changes.functions[0].noise.value_or(0), 2.132 * std::sqrt(200.0 / 3), 0.01);
  EXPECT_EQ(changes.functions[0].verdict, Verdict::kRegression);
}

TEST(Judge, ALoneRunVariesAsTheOtherSideDoes) {
  const Changes changes =
      JudgeChanges(RunsOfOneFunction({90, 100, 110}), RunsOfOneFunction({130}), {10});
  EXPECT_NEAR(changes.functions[0].noise.value_or(0), 2.920 * std::sqrt(100 * 4.0 / 3), 0.01);
  EXPECT_EQ(changes.functions[0].verdict, Verdict::kUnclear);
}

TEST(Judge, OneRunASideGoesByCountsOfSamples) {
  const auto judge = [](double sample_weight) {
    return JudgeChanges(RunsOfOneFunction({1000}, sample_weight),
                        RunsOfOneFunction({1500}, sample_weight), {10})
        .functions[0];
  };
  EXPECT_NEAR(judge(1).noise.value_or(0), 1.645 * 50, 0.01);
  EXPECT_EQ(judge(1).verdict, Verdict::kRegression);
  EXPECT_EQ(judge(100).verdict, Verdict::kUnclear);  // From 10 samples to 15.
}

TEST(Judge, AFewSamplesThatAgreeByChanceProveNothing) {
  const auto verdict = [](double sample_weight) {
    return JudgeChanges(RunsOfOneFunction({3, 3, 3}, sample_weight),
                        RunsOfOneFunction({4, 4, 4}, sample_weight), {10})
        .functions[0]
        .verdict;
  };
  EXPECT_EQ(verdict(1), Verdict::kUnclear);
  EXPECT_EQ(verdict(0), Verdict::kRegression);  // Exact values, such as counts of instructions.
}

}  // namespace
}  // namespace profconv::test
