// macos-sample, instruments, xctrace, massif and the reading of flame graphs.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/convert.h"
#include "tests/support/pastes.h"

namespace profconv::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

std::string EditedCorpusFile(absl::string_view path, absl::string_view from, absl::string_view to) {
  std::string text = CorpusFile(path);
  EXPECT_GT(absl::StrReplaceAll({{from, to}}, &text), 0) << from;
  return text;
}

TEST(MacosSample, OwnSamplesAreTheCountLessTheChildrens) {
  const ReadResult result = Read(CorpusFile("macos-sample/cider.txt"));
  EXPECT_THAT(Types(result.profile), ElementsAre("samples/count", "wall/nanoseconds"));
  EXPECT_EQ(Stacks(result.profile, "samples"),
            (Weights{{"main", 5},
                     {"main;-[Press squeeze:]", 45},
                     {"main;-[Press squeeze:];Pulp::mash(int)", 35},
                     {"main;-[Press squeeze:];0x15531a2b0", 5},
                     {"thread_start;__semwait_signal", 90}}));
  EXPECT_EQ(ByLabel(result.profile, "comm"),
            (Weights{{"Cider", 900'000'000}, {"bottle filler", 900'000'000}}));
  EXPECT_THAT(result.diagnostics.all(), IsEmpty());
}

TEST(MacosSample, ChecksTheGraphAgainstTheSummary) {
  const std::string text = EditedCorpusFile("macos-sample/cider.txt", "! 35 Pulp", "! 15 Pulp");
  EXPECT_THAT(Warnings(Read(text).diagnostics), ElementsAre("sum-mismatch"));
}

TEST(MacosSample, RefusesAGraphThatLostItsIndentation) {
  EXPECT_THAT(ErrorOf(Collapsed(CorpusFile("macos-sample/cider.txt"))), HasSubstr("indentation"));
}

TEST(Instruments, TakesTheSelfColumnInEachCellsUnit) {
  const ReadResult result = Read(CorpusFile("instruments/time.txt"));
  EXPECT_EQ(Stacks(result.profile), (Weights{{"main", 250'000'000},
                                             {"main;Press::squeeze(int)", 90'000'000'000},
                                             {"main;rinse()", 750'000}}));
  EXPECT_EQ(ByLabel(result.profile, "tid").count("4417"), 1);
  EXPECT_THAT(result.diagnostics.all(), IsEmpty());
  EXPECT_EQ(Stacks(Read("Running Time\tSelf (ms)\t\tSymbol Name\n"
                        "1.204,5ms  100,0%\t1.204,5\t \tmain\n")
                       .profile),
            (Weights{{"main", 1'204'500'000}}));
}

TEST(Instruments, WarnsOfAFunctionThatIsIndentedLikeItsProcess) {
  const char* text =
      "Weight\tSelf Weight\tSymbol Name\n9.00 ms\t0 s\t Cider (812)\n9.00 ms\t9.00 ms\t main\n";
  EXPECT_EQ(Read(text).diagnostics.Count(Code::kGuessedStructure), 1);
}

TEST(Instruments, WarnsWhereTheOutermostRowsOverlap) {
  const std::string text = EditedCorpusFile("instruments/allocations.txt", "\tmain", "\t main");
  EXPECT_EQ(Read(text).diagnostics.Count(Code::kOverlap), 1);
}

TEST(Instruments, AllocationsAreInclusive) {
  const Profile profile = Read(CorpusFile("instruments/allocations.txt")).profile;
  EXPECT_EQ(Stacks(profile),
            (Weights{{"main;fill_barrel", 2560 << 10}, {"main;fill_bottle", 512 << 10}}));
  EXPECT_EQ(profile.Total(profile.FindType("inuse_objects")), 30);
}

TEST(Instruments, ReadsMissingRowsAndAnInvertedTree) {
  constexpr absl::string_view kHeading = "Weight\tSelf Weight\tSymbol Names\n";
  EXPECT_EQ(
      Stacks(
          Read(absl::StrCat(kHeading, "9.00 ms\t2.00 ms\tmain\n4.00 ms\t4.00 ms\t a\n")).profile),
      (Weights{{"main", 2'000'000}, {"main;a", 4'000'000}, {"main;[not shown]", 3'000'000}}));
  EXPECT_EQ(
      Stacks(Read(absl::StrCat(kHeading, "9.00 ms\t9.00 ms\ta\n4.00 ms\t0 s\t main\n")).profile),
      (Weights{{"a", 5'000'000}, {"main;a", 4'000'000}}));
  EXPECT_THAT(ErrorOf(EditedCorpusFile("instruments/time.txt", "\t", "  ")),
              HasSubstr("lost its tabs"));
}

TEST(Xctrace, FollowsReferences) {
  const Profile profile = Read(CorpusFile("xctrace/time-profile.xml")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("samples/count", "cpu/nanoseconds"));
  EXPECT_EQ(Stacks(profile), (Weights{{"main;Press<Apple>::squeeze()", 2'000'000},
                                      {"main;0x15531a2b0", 500'000},
                                      {"[not shown]", 1'000'000}}));
  EXPECT_EQ(ByLabel(profile, "thread", "samples"), (Weights{{"Main Thread", 4}}));
  EXPECT_EQ(profile.time_of(1), 11'000'000);
}

TEST(Xctrace, SaysWhatIsWrong) {
  constexpr absl::string_view kPath = "xctrace/time-profile.xml";
  EXPECT_THAT(ErrorOf(EditedCorpusFile(kPath, "ref=\"9\"", "ref=\"8\"")),
              HasSubstr("in:5: no earlier backtrace"));
  EXPECT_THAT(ErrorOf(EditedCorpusFile(kPath, "time-profile", "os-log")), HasSubstr("--xpath"));
  EXPECT_THAT(ErrorOf(CorpusFile(kPath).substr(0, 900)), HasSubstr("cut short"));
}

TEST(Xml, NeverExpandsAnEntity) {
  for (const char* value : {"\"aaaa\"", "SYSTEM \"other.xml\""}) {
    EXPECT_THAT(ErrorOf(absl::StrCat("<!DOCTYPE t [<!ENTITY a ", value, ">]><t>&a;</t>"),
                        {.format = "xctrace"}),
                HasSubstr("declares entities"));
  }
  std::string deep = "<trace-query-result>";
  for (int i = 0; i < 1000; ++i) deep += "<a>";
  EXPECT_THAT(ErrorOf(deep), HasSubstr("nest"));
}

TEST(Massif, ReadsThePeakFromCalleeToCaller) {
  const std::string text = CorpusFile("massif/threshold.out");
  const Weights expected = {{"main;PickApples();Pluck;Basket(unsigned long)", 800'000},
                            {"[not shown];Basket(unsigned long)", 200'000},
                            {"main;BuildBarn()", 300'000},
                            {"[not shown]", 72'704}};
  EXPECT_EQ(Stacks(Read(text).profile), expected);
  EXPECT_EQ(Stacks(Read(Collapsed(text)).profile), expected);
  EXPECT_THAT(Warnings(Read(text).diagnostics), IsEmpty());
}

TEST(Massif, WhatACutTreeLacksIsNotShown) {
  const std::string text = CorpusFile("massif/threshold.out");
  const Profile profile = Read(text.substr(0, text.rfind("    n0: 800000"))).profile;
  EXPECT_EQ(profile.Total(0), 1'372'704);
  EXPECT_THAT(Stacks(profile),
              Contains(Pair("[not shown];PickApples();Pluck;Basket(unsigned long)", 800'000)));
}

// The stacks that the corpus's graphs were drawn from.
Weights DrawnStacks(int64_t unit) {
  return {{"cider;main;Press<Apple>::squeeze(Pulp&)", 12000 * unit},
          {"cider;main;rinse (twice)", 3000 * unit},
          {"cider;main", 500 * unit},
          {"cider;label;main", 4500 * unit}};
}

TEST(ReadingFlameGraphs, GivesTheStacksThatWereDrawn) {
  EXPECT_EQ(Stacks(Read(CorpusFile("flamegraph/flamegraph-pl.svg")).profile), DrawnStacks(1));
  EXPECT_EQ(Stacks(Read(CorpusFile("flamegraph/icicles.svg")).profile), DrawnStacks(1000));
  EXPECT_EQ(Stacks(Read(CorpusFile("flamegraph/profconv.svg")).profile), DrawnStacks(1));
  EXPECT_THAT(Stacks(Read(CorpusFile("flamegraph/py-spy.svg")).profile),
              Contains(Pair("<module> (ferment.py:14);bubble (ferment.py:5)", 69 - 41)));
}

TEST(ReadingFlameGraphs, KeepsTheTypesFractionsAndSignsOfOurOwn) {
  for (const char* folded : {"a;b 1.25\na 3\n", "a;b 5 7\na;c 2 0\n", "a;b -5\na;c 2\n"}) {
    const Profile profile = Read(folded).profile;
    const Profile back = Read(Write(profile, "flamegraph")).profile;
    EXPECT_EQ(Write(back, "folded"), Write(profile, "folded"));
  }
  const Profile times = Read(CorpusFile("instruments/time.txt")).profile;
  const Profile back = Read(Write(times, "flamegraph")).profile;
  EXPECT_THAT(Types(back), ElementsAre("cpu/nanoseconds"));
  EXPECT_EQ(back.Total(0), times.Total(0));
}

TEST(ReadingFlameGraphs, RoundedCountsKeepTheTotal) {
  const std::string text = EditedCorpusFile("flamegraph/flamegraph-pl.svg", "(20,000 ", "(19,999 ");
  EXPECT_EQ(Read(text).profile.Total(0), 19999);
  EXPECT_THAT(Warnings(Read(text).diagnostics), ElementsAre("rounded"));
}

TEST(ReadingFlameGraphs, AnotherPictureIsNoProfile) {
  EXPECT_THAT(ErrorOf(R"(<svg><g><title>moon</title><rect x="1" y="1" width="5"/></g></svg>)"),
              HasSubstr("no profile found"));
}

}  // namespace
}  // namespace profconv::test
