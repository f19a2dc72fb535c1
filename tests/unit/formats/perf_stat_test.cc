#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string StatBlock(absl::string_view rows) {
  return absl::StrCat(" Performance counter stats for 'demo' (3 runs):\n\n", rows,
                      "\n 1.500 +- 0.010 seconds time elapsed  ( +- 0.67% )\n");
}

TEST(Stat, CountersAreTypesAndUncountedOnesAreLeftOut) {
  const ReadResult reading = Read(CorpusFile("perf-stat/plain.txt"));
  EXPECT_THAT(Types(reading.profile), ElementsAre("context-switches/count", "cpu-migrations/count",
                                                  "page-faults/count", "task-clock/nanoseconds"));
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"./bakery", 202'580'000}}));
  EXPECT_EQ(Stacks(reading.profile, "page-faults")["./bakery"], 315);
  EXPECT_EQ(reading.profile.metadata().duration_nanos(), 123'628'296);
  EXPECT_EQ(reading.diagnostics.Count(Code::kNotCounted), 4);
}

TEST(Stat, AnyThousandsSeparator) {
  const std::pair<const char*, const char*> kLocales[] = {{"1234567", "1234.50"},
                                                          {"1,234,567", "1,234.50"},
                                                          {"1.234.567", "1.234,50"},
                                                          {"1 234 567", "1 234,50"},
                                                          {"1'234'567", "1'234.50"},
                                                          {"12,34,567", "1,234.50"},
                                                          {"1\u202f234\u202f567", "1\u00a0234,50"},
                                                          {"1\u2019234\u2019567", "1\u2019234.50"}};
  for (const auto& [count, time] : kLocales) {
    const Profile profile =
        Read(StatBlock(absl::StrCat(count, " cycles\n", time, " msec task-clock\n"))).profile;
    EXPECT_EQ(Stacks(profile, "cycles")["demo"], 1234567) << count;
    EXPECT_EQ(Stacks(profile, "task-clock")["demo"], 1'234'500'000) << time;
  }
  EXPECT_EQ(Stacks(Read(StatBlock("1.234 cycles\n")).profile)["demo"], 1234);
}

TEST(Stat, UnitsOldAndNew) {
  const Profile profile = Read(StatBlock("1000.123456 task-clock (msec) # 1.0 CPUs utilized\n"
                                         "12.34 Joules power/energy-pkg/\n"))
                              .profile;
  EXPECT_THAT(Types(profile), ElementsAre("power/energy-pkg//Joules", "task-clock/nanoseconds"));
  EXPECT_EQ(FormatValue(profile.Total(0), profile.type(0).decimals()), "12.34");
  EXPECT_EQ(profile.Total(1), 1'000'123'456);
}

TEST(Stat, PlacesAreLabels) {
  const auto by = [](absl::string_view rows, absl::string_view key) {
    return ByLabel(Read(StatBlock(rows)).profile, key);
  };
  EXPECT_EQ(by("CPU0 1,000 cycles\nCPU0 # 0.50 stalled\nCPU11 20 cycles\n", "cpu"),
            (Weights{{"0", 1000}, {"11", 20}}));
  EXPECT_EQ(by("S0-D0-C1 2 300 cycles\n", "cpus"), (Weights{{"S0-D0-C1", 300}}));
  EXPECT_EQ(by("night shift-2-77 5 cycles\n", "comm"), (Weights{{"night shift-2", 5}}));
  EXPECT_EQ(by("5 cycles /a\n6 cycles user.slice\n", "cgroup"),
            (Weights{{"/a", 5}, {"user.slice", 6}}));
}

TEST(Stat, IntervalsAreLabelsAndTheirSummaryIsNotAdded) {
  const std::string text = CorpusFile("perf-stat/intervals.csv");
  const Profile profile = Read(text + "  summary,316,,page-faults,200322899,100.00,,\n").profile;
  EXPECT_EQ(ByLabel(profile, "interval", "page-faults"),
            (Weights{{"0.030104859", 312}, {"0.094374847", 3}, {"0.125917657", 1}}));
  EXPECT_EQ(Read(text + text).sections.size(), 2);
  EXPECT_EQ(
      ByLabel(
          Read("# time counts unit events\n 1.000000001 1,200 r1a8\n 2.000000002 7 r1a8\n").profile,
          "interval"),
      (Weights{{"1.000000001", 1200}, {"2.000000002", 7}}));
}

TEST(Stat, ADamagedRowOfAnIntervalIsReported) {
  const ReadResult reading =
      Read(CorpusFile("perf-stat/intervals.csv") + "0.200000000,1x,,page-faults,1,100.00,,\n");
  EXPECT_EQ(reading.diagnostics.Count(Code::kDamagedRecord), 1);
}

TEST(Stat, Separated) {
  EXPECT_EQ(Read("\"314\", \"\", \"cs\", \"801\", \"100.00\"\n").profile.Total(0), 314);
  EXPECT_EQ(
      Read("80.16;msec;task-clock;0.03%;80164289;100.00;0.991;CPUs utilized\n").profile.Total(0),
      80'160'000);
  EXPECT_EQ(Read("80,16,msec,task-clock,80164289,100,00,,\n314,,page-faults,80164289,100,00,,\n")
                .profile.Total(1),
            80'160'000);
  const ReadResult reading = Read("CPU2,900,,cpu/event=0x3c,umask=0/,500,50.00,,\n");
  EXPECT_EQ(ByLabel(reading.profile, "cpu", "cpu/event=0x3c,umask=0/"), (Weights{{"2", 900}}));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("estimated"));
}

TEST(Stat, AnEventInTwoGroupsIsNotAddedUp) {
  const ReadResult reading =
      Read(StatBlock("100 cycles ( +- 1.00% ) (50.00%)\n104 cycles ( +- 1.00% )\n"));
  EXPECT_EQ(Stacks(reading.profile, "cycles")["demo"], 100);
  EXPECT_EQ(Stacks(reading.profile, "cycles#2")["demo"], 104);
  EXPECT_EQ(reading.diagnostics.Count(Code::kEstimated), 1);
}

TEST(Stat, ABlockWithNothingCountedIsRefused) {
  EXPECT_THAT(ErrorOf(StatBlock("<not counted> cycles (0.00%)\n")),
              HasSubstr("in:3: nothing was counted"));
}

TEST(Stat, MailMayWrapAMetric) {
  const ReadResult reading =
      Read(StatBlock("9 cycles # 1.0\nGHz (50.00%)\n              8      cs\n"));
  EXPECT_THAT(Types(reading.profile), ElementsAre("cs/count", "cycles/count"));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("estimated"));
}

TEST(Stat, ProseIsNoCounter) {
  EXPECT_THAT(ErrorOf("3 files changed\n12 warnings\n4 errors (see above)\n1,apple,pear\n"),
              HasSubstr("no profile found"));
  EXPECT_THAT(Types(Read("9 cycles # 1.0 GHz\n3 files changed\n").profile),
              ElementsAre("cycles/count"));
}

}  // namespace
}  // namespace profconv::test
