// Random call trees are printed in each layout of perf report, damaged, and must come back.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/convert.h"
#include "tests/support/pastes.h"
#include "tests/support/perf_report.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

constexpr int kReportSamples = 1000;
constexpr int kReportSeeds = 40;

SampledStacks RandomCallTree(Random& random, bool recursive) {
  constexpr const char* kCallees[] = {
      "parse",  "Table::Find", "std::vector<std::pair<int, a<b> > >::at",
      "memcpy", "run",         "Flags::operator&",
      "add",    "emit",        "Queue::operator->"};
  std::vector<std::vector<std::string>> stacks = {{"start", "main"}};
  for (int count = random.Between(3, 25); count > 0; --count) {
    std::vector<std::string> stack = random.Pick(stacks);
    for (int depth = random.Between(1, 3); depth > 0; --depth) {
      const char* callee = random.Pick(kCallees);
      if (recursive || std::count(stack.begin(), stack.end(), callee) == 0)
        stack.emplace_back(callee);
    }
    stacks.push_back(stack);
  }
  SampledStacks sampled;
  for (int left = kReportSamples; left > 0;) {
    const int samples = std::min(left, random.Between(1, 60));
    sampled[random.Pick(stacks)] += samples;
    left -= samples;
  }
  return sampled;
}

void ExpectStacks(const Profile& profile, const SampledStacks& stacks, int64_t slack) {
  Weights found = Stacks(profile);
  for (const auto& [stack, samples] : stacks) {
    const std::string key = absl::StrJoin(stack, ";");
    ASSERT_NEAR(found[key], samples * kReportPeriod, slack) << key;
    found.erase(key);
  }
  for (const auto& [key, weight] : found) ASSERT_LE(weight, slack) << key;
}

class AnyReport : public testing::TestWithParam<ReportFlags> {
 protected:
  // Fractal trees and the screen do not show the weight that ends inside a chain.
  static bool ShowsInnerWeight() {
    return GetParam().layout != ReportFlags::kFractal && GetParam().layout != ReportFlags::kScreen;
  }

  static void Check(uint64_t seed, std::string (*damage)(absl::string_view)) {
    Random random(seed);
    const SampledStacks stacks = RandomCallTree(random, ShowsInnerWeight() && random.OneIn(2));
    const std::string text = damage(PrintReport(stacks, GetParam()));
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", text));
    const ReadResult reading = Read(text);
    // Each level of a fractal tree is rounded.
    const int64_t slack = GetParam().layout == ReportFlags::kFractal ? kReportPeriod / 2 : 0;
    ASSERT_NEAR(reading.profile.Total(reading.profile.default_type()),
                kReportSamples * kReportPeriod, slack);
    const bool may_guess =
        GetParam().layout == ReportFlags::kScreen && (damage == Collapsed || damage == Flattened);
    if (may_guess && reading.diagnostics.Count(Code::kGuessedStructure) > 0) return;
    ASSERT_EQ(reading.diagnostics.FirstDamage(), nullptr)
        << reading.diagnostics.FirstDamage()->Describe();
    ExpectStacks(reading.profile, stacks, slack);
  }
};

TEST_P(AnyReport, ComesBackFromAnyPaste) {
  const std::vector<Paste>& pastes = HarmlessPastes();
  for (int seed = 0; seed < kReportSeeds && !HasFailure(); ++seed)
    Check(seed, pastes[seed % pastes.size()].apply);
}

TEST_P(AnyReport, ComesBackWithoutItsWhiteSpace) {
  constexpr std::array kDamages = {Collapsed, Flattened, WithDecimalCommas};
  for (int seed = 0; seed < kReportSeeds && !HasFailure(); ++seed)
    Check(seed, kDamages[seed % kDamages.size()]);
}

std::vector<ReportFlags> AllReportFlags() {
  std::vector<ReportFlags> all;
  for (const auto layout : {ReportFlags::kGraph, ReportFlags::kFractal, ReportFlags::kFlat,
                            ReportFlags::kFolded, ReportFlags::kScreen}) {
    for (const auto value : {ReportFlags::kPercent, ReportFlags::kCount, ReportFlags::kPeriod}) {
      if (layout == ReportFlags::kFractal && value != ReportFlags::kPercent) continue;
      for (const int bits : {0, 1, 2, 3})
        all.push_back({layout, value, (bits & 1) != 0, (bits & 2) != 0});
    }
  }
  return all;
}

std::string NameOfFlags(const testing::TestParamInfo<ReportFlags>& info) {
  constexpr const char* kLayouts[] = {"graph", "fractal", "flat", "folded", "screen"};
  constexpr const char* kValues[] = {"_percent", "_count", "_period"};
  const ReportFlags& flags = info.param;
  return absl::StrCat(kLayouts[flags.layout], kValues[flags.value],
                      flags.children ? "_children" : "_self",
                      flags.caller_first ? "_caller" : "_callee");
}

INSTANTIATE_TEST_SUITE_P(, AnyReport, testing::ValuesIn(AllReportFlags()), NameOfFlags);

}  // namespace
}  // namespace profconv::test
