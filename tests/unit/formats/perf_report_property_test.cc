// Random call trees are printed in each layout of perf report, damaged, and must come back.

#include <map>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converters/report/function_table.h"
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
    ASSERT_EQ(reading.diagnostics.Count(Code::kSumMismatch), 0)
        << reading.diagnostics.all().back().Describe();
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

// A few functions with many light callers, at the ends of deep stacks that may recurse.
SampledStacks StacksWithManyCallers(Random& random) {
  constexpr const char* kShared[] = {"memcpy", "malloc", "hash"};
  SampledStacks stacks;
  for (int left = kReportSamples; left > 0;) {
    std::vector<std::string> stack = {"start", "main", absl::StrCat("stage", random.Between(0, 3))};
    if (random.OneIn(3)) stack.insert(stack.end(), random.Between(1, 4), "descend");
    for (int level = 0, depth = random.OneIn(4) ? 12 : 0; level < depth; ++level)
      stack.push_back(absl::StrCat("layer", level));
    if (!random.OneIn(5)) stack.push_back(absl::StrCat("caller", random.Between(0, 80)));
    if (!random.OneIn(4)) stack.emplace_back(random.Pick(kShared));
    const int samples = std::min(left, random.OneIn(20) ? 25 : random.Between(1, 4));
    stacks[stack] += samples;
    left -= samples;
  }
  return stacks;
}

TEST(PrunedReport, GivesEachRowItsChildrenAndSelf) {
  for (int seed = 0; seed < kReportSeeds; ++seed) {
    Random random(seed);
    const SampledStacks stacks = StacksWithManyCallers(random);
    const ReadResult result =
        Read(PrintReport(stacks, {.children = true, .caller_first = true, .least_samples = 5}),
             {.detail = {.stated_totals = true}});
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    ASSERT_THAT(Warnings(result.diagnostics), testing::IsEmpty());
    ASSERT_EQ(result.profile.Total(result.profile.default_type()), kReportSamples * kReportPeriod);
    Weights self;
    Weights children;
    for (const auto& [stack, samples] : stacks) {
      self[stack.back()] += int64_t{samples} * kReportPeriod;
      for (const std::string& name : std::set(stack.begin(), stack.end()))
        children[name] += int64_t{samples} * kReportPeriod;
    }
    std::map<std::string, FunctionWeight> found;
    for (const FunctionWeight& function : FunctionTable::Of(result.profile).functions)
      found[function.name] = function;
    for (const auto& [name, total] : children) {
      ASSERT_EQ(found[name].self, self[name]) << name;
      ASSERT_EQ(found[name].total, total) << name;
    }
  }
}

// A few heavy functions, and thousands with one to three samples.
SampledStacks StacksWithLongTail(Random& random, int samples) {
  SampledStacks stacks;
  for (int row = random.Between(1200, 2000); row > 0; --row) {
    const int count = random.OneIn(3) ? random.Between(2, 3) : 1;
    stacks[{"main", absl::StrCat("stage", row % 3), absl::StrCat("light", row)}] = count;
    samples -= count;
  }
  stacks[{"main", "stage0", "heavy"}] = samples / 3;
  stacks[{"main", "heaviest"}] = samples - samples / 3;
  return stacks;
}

TEST(ReportWithThousandsOfSmallRows, HasTheTotalOfItsSamples) {
  // One sample prints as 0.01% from 6,667 to 20,000 samples, and as 0.00% above.
  constexpr int kSizes[] = {11'000, 19'000, 21'000, 60'000};
  for (int seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const int samples = kSizes[seed % 4] + random.Between(0, 999);
    const SampledStacks stacks = StacksWithLongTail(random, samples);
    const bool children = seed >= 4;
    const ReadResult result =
        Read(PrintReport(stacks, {.children = children, .caller_first = random.OneIn(2)}));
    SCOPED_TRACE(absl::StrCat("seed ", seed));
    const double total = static_cast<double>(samples) * kReportPeriod;
    EXPECT_NEAR(result.profile.Total(result.profile.default_type()), total, total * 0.0005);
    EXPECT_EQ(
        result.diagnostics.Count(Code::kSumMismatch) + result.diagnostics.Count(Code::kOverlap), 0);
    Weights self;
    for (const auto& [stack, weight] : Stacks(result.profile, children ? "self" : ""))
      self[stack.substr(stack.rfind(';') + 1)] += weight;
    EXPECT_EQ(self["[not shown]"], 0);
    // An estimate and the truth print alike, so they are less than 0.01% apart.
    for (const auto& [stack, count] : stacks) {
      ASSERT_GT(self[stack.back()], 0) << stack.back();
      ASSERT_NEAR(self[stack.back()], static_cast<double>(count) * kReportPeriod, total * 0.0001)
          << stack.back();
    }
  }
}

TEST(ReportWithThousandsOfSmallRows, IsExactWithASamplesColumn) {
  Random random(1);
  constexpr int kSamples = 19'321;
  std::string text =
      absl::StrCat("# Samples: 19K of event 'cpu-clock'\n# Event count (approx.): ",
                   int64_t{kSamples} * kReportPeriod, "\n# Overhead  Samples  Symbol\n");
  Weights expected;
  for (const auto& [stack, count] : StacksWithLongTail(random, kSamples)) {
    absl::StrAppendFormat(&text, "  %.2f%%  %d  [.] %s\n", 100.0 * count / kSamples, count,
                          stack.back());
    expected[stack.back()] = int64_t{count} * kReportPeriod;
  }
  EXPECT_EQ(Stacks(Read(text).profile), expected);
}

// Breaks long lines as mail does, at a blank, or else as a terminal does.
std::string WrappedAt(size_t width, bool at_blank, absl::string_view text) {
  std::string wrapped;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    while (line.size() > width) {
      size_t end = at_blank ? line.rfind(' ', width) : width;
      if (end == line.npos) end = line.find(' ');
      if (end == line.npos) break;
      absl::StrAppend(&wrapped, line.substr(0, end), "\n");
      line = at_blank ? absl::StripLeadingAsciiWhitespace(line.substr(end)) : line.substr(end);
    }
    absl::StrAppend(&wrapped, line, "\n");
  }
  return wrapped;
}

TEST(WrappedReport, IsRightOrWarns) {
  constexpr const char* kNames[] = {"pack",
                                    "a_function_whose_name_is_rather_long_indeed_and_then_some",
                                    "std::map<long, std::pair<int, char>, std::less<long>>::find",
                                    "Store::Shelf::TakeEverythingThatIsOnIt"};
  int quiet = 0;
  constexpr int kSeeds = 200;
  for (int seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    SampledStacks stacks;
    for (int part = 0; part < 10; ++part) {
      std::vector<std::string> stack = {"main"};
      for (int depth = random.Between(1, 2); depth > 0; --depth)
        stack.push_back(absl::StrCat("n", depth, "_", random.Pick(kNames)));
      stacks[stack] += kReportSamples / 10;
    }
    const bool by_mail = random.OneIn(2);
    const size_t width = by_mail ? random.Between(66, 78) : random.Between(8, 10) * 10;
    const ReportFlags flags{.layout = random.OneIn(3) ? ReportFlags::kScreen : ReportFlags::kGraph,
                            .children = random.OneIn(2),
                            .caller_first = random.OneIn(2)};
    const std::string text = WrappedAt(width, by_mail, PrintReport(stacks, flags));
    SCOPED_TRACE(absl::StrCat("seed ", seed, "\n", text));
    const absl::StatusOr<ReadResult> result = TryRead(text);
    if (!result.ok() || !Warnings(result->diagnostics).empty()) continue;
    ++quiet;
    ASSERT_NO_FATAL_FAILURE(ExpectStacks(result->profile, stacks, 0));
  }
  // Most of the others have a line that starts with ">>", which looks like quoted mail.
  EXPECT_GT(quiet, kSeeds * 8 / 10);
}

}  // namespace
}  // namespace profconv::test
