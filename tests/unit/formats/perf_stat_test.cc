#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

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

TEST(Stat, AClockWithNoUnitIsJudgedByAllItsRows) {
  const Profile profile = Read(
                              "1.000100000,0.000000,,task-clock,1000,100.00\n"
                              "2.000200000,12.500000,,task-clock,1000,100.00\n",
                              {.format = "perf-stat"})
                              .profile;
  EXPECT_EQ(profile.Total(0), 12'500'000);
}

TEST(Stat, RowsInDifferentUnitsAreNotAdded) {
  EXPECT_EQ(ErrorOf("1.000100000,2.50,s,task-clock,1000,100.00\n"
                    "2.000200000,12.50,msec,task-clock,1000,100.00\n",
                    {.format = "perf-stat"}),
            "in:2: the unit of 'task-clock' changes from 's' to 'msec'");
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

TEST(Stat, TheDefaultIsTheFirstCounterThatCounted) {
  const Profile profile = Read(StatBlock("0 cs\n7 faults\n9 cycles\n")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("cs/count", "cycles/count", "faults/count"));
  EXPECT_EQ(Stacks(profile), (Weights{{"demo", 7}}));
}

TEST(Stat, AnySeparator) {
  for (const char* separator : {"'", ":", "::", " ", "@", "~|~"}) {
    const ReadResult reading =
        Read(absl::StrReplaceAll("CPU1,2.50,msec,cpu-clock,2500000,100.00,0.9,CPUs\nCPU1,14,,sched:"
                                 "sched_switch,25,100.00,,\n"
                                 "CPU1,<not counted>,,cycles,0,0.00,,\n",
                                 {{",", separator}}));
    EXPECT_EQ(ByLabel(reading.profile, "cpu", "sched:sched_switch"), (Weights{{"1", 14}}))
        << separator;
    EXPECT_EQ(reading.profile.Total(1), 2'500'000) << separator;
    EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("not-counted")) << separator;
  }
}

std::string StatJson(absl::string_view start, absl::string_view value,
                     absl::string_view end = "}") {
  return absl::StrCat("{", start, R"("counter-value" : ")", value,
                      R"(", "unit" : "", "event" : "cs", "pcnt-running" : 100.00)", end, "\n");
}

TEST(Stat, Json) {
  const Profile profile =
      Read(absl::StrCat(StatJson(R"("interval" : 1.000000001, "cpu" : "0", )", "5.000000"),
                        R"({"interval" : 1.000000001, "cpu" : "0", "metric-value" : "0.3"})", "\n",
                        StatJson(R"("interval" : 2.000000002, "cpu" : "1", )", "7,000000", ", ")))
          .profile;
  EXPECT_EQ(ByLabel(profile, "cpu"), (Weights{{"0", 5}, {"1", 7}}));
  EXPECT_EQ(ByLabel(profile, "interval")["2.000000002"], 7);
  const auto by = [](absl::string_view start, absl::string_view key) {
    return ByLabel(Read("$ perf stat -j\n" + StatJson(start, "3.000000")).profile, key);
  };
  EXPECT_EQ(by(R"("core" : "S0-D0-C1", "aggregate-number" : 2, )", "cpus"),
            (Weights{{"S0-D0-C1", 3}}));
  EXPECT_EQ(by(R"("thread" : "night shift-77", )", "comm"), (Weights{{"night shift", 3}}));
}

TEST(Stat, ACutLineOfJsonIsCounted) {
  const ReadResult reading = Read(StatJson("", "3.000000") + R"({"counter-value" : "41)");
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("damaged-record"));
}

TEST(Stat, GroupsOfMetricsAndTheTableOfRunsHoldNoCounter) {
  const ReadResult reading = Read(StatBlock(
      "900 cycles\n  TopdownL1 (cpu_core)  #  20.5 %  tma_retiring\n  # -nan %  tma_x  (50.00%)\n"
      "CPU0  TopdownL1  # 3.0 %  tma_retiring\n40 cs\n\n# Table of individual measurements:\n"
      "1.4 (-0.1) ##\n1.5 (+0.0) #\n1.6 (+0.1) ##\n\n# Final result:"));
  EXPECT_THAT(Types(reading.profile), ElementsAre("cs/count", "cycles/count"));
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
  EXPECT_EQ(reading.profile.metadata().duration_nanos(), 1'500'000'000);
}

TEST(Stat, AShareAfterAFurtherMetricIsThatOfTheRow) {
  const Profile profile =
      Read(StatBlock("900 instructions # 0.50 insn per cycle\n # 0.30 stalled (50.00%)\n")).profile;
  EXPECT_EQ(profile.type(0).accuracy(), ir::SampleType::ESTIMATED);
}

TEST(Stat, TheSummaryOfIntervalsIsChecked) {
  const std::string text = CorpusFile("perf-stat/intervals.csv");
  EXPECT_EQ(
      Read(text + "summary,316,,page-faults,9,100.00,,\n").diagnostics.Count(Code::kSumMismatch),
      0);
  EXPECT_EQ(
      Read(text + "summary,317,,page-faults,9,100.00,,\n").diagnostics.Count(Code::kSumMismatch),
      1);
}

TEST(Stat, RowsWithoutATitleMayStartWithAnUncommonEvent) {
  for (const char* end : {"9,000 cycles # 1.0 GHz\n", "\n1.000123456 seconds time elapsed\n"}) {
    const Profile profile = Read(absl::StrCat("1,200 uops_issued.any\n300 r1a8\n", end)).profile;
    EXPECT_EQ(Stacks(profile, "uops_issued.any"), (Weights{{"[all]", 1200}})) << end;
  }
}

TEST(Stat, UnknownUnitsPlacesWithoutCpusAndWrappedTitles) {
  EXPECT_THAT(Types(Read(StatBlock("12 Events uncore/reads/\n")).profile),
              ElementsAre("uncore/reads//Events"));
  EXPECT_EQ(ByLabel(Read(StatBlock("S0-D0-C1 300 cycles\n")).profile, "cpus"),
            (Weights{{"S0-D0-C1", 300}}));
  EXPECT_EQ(Stacks(Read("Performance counter stats for './a\n--fast':\n\n9 cycles\n").profile),
            (Weights{{"./a", 9}}));
}

// Each metric as "name/unit=value".
std::vector<std::string> StatMetrics(absl::string_view text) {
  const Profile profile = Read(text).profile;
  std::vector<std::string> metrics = Types(profile);
  for (int type = 0; type < profile.type_count(); ++type)
    absl::StrAppend(&metrics[type], "=",
                    FormatValue(profile.Total(type), profile.type(type).decimals()));
  return metrics;
}

TEST(Stat, MetricsOnly) {
  for (
      const std::string& text : std::vector<std::string>{
          StatBlock("    GHz       insn per cycle branch-misses of all branches %  tma_retiring\n"
                    "  3.204                 0.85                         2.10%            41.3\n"),
          "GHz,insn per cycle,branch-misses of all branches,%  "
          "tma_retiring,\n3.204,0.85,2.10,41.3,\n",
          "$ perf stat\n"
          R"({"GHz" : "3.204", "insn per cycle" : "0.85", "branch-misses of all branches" : "2.10", "%  tma_retiring" : "41.3", "x" : "none"})"}) {
    EXPECT_THAT(StatMetrics(text), ElementsAre("insn per cycle/ratio=0.85",
                                               "branch-misses of all branches/percent=2.1",
                                               "tma_retiring/percent=41.3", "GHz/ratio=3.204"))
        << text;
  }
}

TEST(Stat, MetricsOfSeveralIntervalsAreNotToBeAdded) {
  const std::string heading = "#    time       insn per cycle\n";
  const ReadResult reading =
      Read(heading + "1.000000001  0.50\n" + heading + "2.000000002  0.75\n");
  EXPECT_EQ(ByLabel(reading.profile, "interval"),
            (Weights{{"1.000000001", 50}, {"2.000000002", 75}}));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("overlap"));
}

TEST(Stat, MetricsOfAnyNameUnderATitleOrWithIntervals) {
  for (const std::string& text : {StatBlock("   IPC      CPI\n  1.25     0.80\n"),
                                  std::string("#  time   IPC   CPI\n1.000000001  1.25  0.80\n")}) {
    EXPECT_THAT(StatMetrics(text), ElementsAre("CPI/ratio=0.8", "IPC/ratio=1.25")) << text;
  }
}

TEST(Stat, MetricsThatCannotBeMatchedAreRefused) {
  EXPECT_THAT(ErrorOf(StatBlock("    GHz       insn per cycle\n  0.85\n")), HasSubstr("use -x"));
}

TEST(Stat, TablesAndCommentsAreNoCounters) {
  for (const char* text : {"1,kg,apples,300,45.50\n2,kg,pears,100,12.25\n", "7,,apples,300,4.5\n",
                           "2 instructions\n3 cycles\n", "4 cycles # on older cores\n"}) {
    EXPECT_THAT(ErrorOf(text), HasSubstr("no profile found")) << text;
  }
}

TEST(Stat, ADamagedRowAtEitherEndIsReported) {
  const std::string row = "314,,page-faults,80164289,100.00,,\n";
  const std::string damaged = "1x,,cs,80164289,100.00,,\n";
  for (const std::string& text : {damaged + row, row + damaged})
    EXPECT_THAT(Warnings(Read(text).diagnostics), ElementsAre("damaged-record")) << text;
}

TEST(Stat, OneLineOfJsonAndQuotedIntervals) {
  EXPECT_EQ(Read(StatJson("", "3.000000")).profile.Total(0), 3);
  EXPECT_EQ(Read("\"  1.000000001\",\"9\",\"\",\"cs\",\"801\",\"100.00\"\n").profile.Total(0), 9);
}

}  // namespace
}  // namespace profconv::test
