#include "absl/strings/str_cat.h"
#include "converters/report/function_table.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string CallLines(absl::string_view callee, absl::string_view cost) {
  return absl::StrCat("cfn=", callee, "\ncalls=1 0\n0 ", cost, "\n");
}

TEST(Callgrind, HaikuHasTheTypesOfItsTextReport) {
  const ReadResult reading = Read(CorpusFile("callgrind/haiku.out"));
  EXPECT_THAT(Types(reading.profile), ElementsAre("samples/count", "cpu/nanoseconds"));
  EXPECT_EQ(Stacks(reading.profile, "samples"), (Weights{{"main", 10},
                                                         {"main;_ZN3Bus3SumEv", 45},
                                                         {"main;_ZN3Bus3SumEv;memcpy", 15},
                                                         {"main;memcpy", 20},
                                                         {"[unknown]", 10}}));
  EXPECT_EQ(ByLabel(reading.profile, "comm"), (Weights{{"Mixer", 50'000'000}}));
  EXPECT_EQ(reading.profile.type(1).accuracy(), ir::SampleType::ESTIMATED);
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("lost-samples", "estimated"));
}

TEST(Callgrind, TheFirstEventIsTheDefaultThoughAnotherHasItsName) {
  EXPECT_EQ(Stacks(Read("events: A A\nfn=x\n0 40 4\n").profile), (Weights{{"x", 40}}));
}

TEST(Callgrind, EachEventIsSharedByItsOwnCalls) {
  const Profile profile =
      Read(absl::StrCat("events: A B\nfn=x\n", CallLines("leaf", "30 1"), "fn=y\n",
                        CallLines("leaf", "10 3"), "fn=leaf\n0 40 4\n"))
          .profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"x;leaf", 30}, {"y;leaf", 10}}));
  EXPECT_EQ(Stacks(profile, "B"), (Weights{{"x;leaf", 1}, {"y;leaf", 3}}));
}

TEST(Callgrind, StacksInACycleFitTheCostsOfItsCalls) {
  EXPECT_EQ(
      Stacks(Read(absl::StrCat("events: Ir\nfn=odd\n0 4\n", CallLines("even", "9"),
                               "fn=even\n0 6\n", CallLines("odd", "13"), CallLines("even", "2"),
                               "fn=main\n0 1\n", CallLines("even", "10")))
                 .profile),
      (Weights{{"main", 1}, {"main;even;odd", 4}, {"main;even;odd;even", 6}}));
}

TEST(Callgrind, ExponentiallyManyPathsStayBoundedAndExact) {
  constexpr int kLevels = 40;
  std::string text = "events: Ir\n";
  for (int level = 0; level < kLevels; ++level) {
    for (const char* side : {"a", "b"}) {
      absl::StrAppend(&text, "fn=", side, level, "\n0 1000003\n");
      const std::string cost = absl::StrCat((kLevels - level - 1) * 500002);
      absl::StrAppend(&text, CallLines(absl::StrCat("a", level + 1), cost),
                      CallLines(absl::StrCat("b", level + 1), cost));
    }
  }
  const ReadResult reading = Read(text);
  const Profile& profile = reading.profile;
  EXPECT_LE(profile.sample_count(), 2 * kLevels * 4096);
  Weights own;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    own[profile.FrameName(profile.leaf(profile.stack_of(sample)))] += profile.value(sample, 0);
  EXPECT_EQ(own.size(), 2 * kLevels);
  EXPECT_THAT(own, testing::Each(testing::Pair(testing::_, 1000003)));
}

TEST(Callgrind, PartsAddUpAndWhatIsCutOffIsNotShown) {
  EXPECT_EQ(Stacks(Read("events: Ir\nfn=(1) f\n0 5\ntotals: 5\n\npart: 2\nevents: Ir\nsummary: 10\n"
                        "fn=(1)\n0 7\nfn=(")
                       .profile),
            (Weights{{"f", 12}, {"[not shown]", 3}}));
}

TEST(Callgrind, ErrorsNameTheLine) {
  EXPECT_THAT(ErrorOf("events: Ir\nfn=(7)\n0 1\n"),
              HasSubstr("in:2: no earlier line gives the name of '(7)'"));
  EXPECT_THAT(ErrorOf("events: Ir\nfn=f\n0 1 2\n"), HasSubstr("in:3: there are more costs"));
  EXPECT_THAT(ErrorOf("events: Ir\nfn=f\n0 9000000000000000000\n0 9000000000000000000\n"),
              HasSubstr("in:4: the costs do not fit"));
  EXPECT_THAT(ErrorOf("version: 2\nevents: push\nname: build\n"), HasSubstr("no profile found"));
}

TEST(Callgrind, StaticFunctionsOfOneNameStayApart) {
  const std::string text =
      absl::StrCat("events: Ir\nfl=a.c\nfn=sow\n", CallLines("turn", "7"), "fn=turn\n0 7\n",
                   "fl=b.c\nfn=turn\n0 2\nfn=reap\nfi=inline.h\ncfi=b.c\n", CallLines("turn", "2"));
  const Profile profile = Read(text).profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"sow;turn", 7}, {"reap;turn", 2}}));
}

TEST(Callgrind, AFunctionThatIsListedUnderTwoFilesIsOne) {
  EXPECT_EQ(Stacks(Read(absl::StrCat("events: Ir\nfl=main.c\nfn=main\n", CallLines("turn", "9"),
                                     "fl=a.c\nfn=turn\n0 7\nfl=inline.h\nfn=turn\n0 2\n"))
                       .profile),
            (Weights{{"main;turn", 9}}));
}

TEST(Callgrind, PprofNamesNoObjectInACall) {
  for (const char* callee : {"copy", "copy [1/2]"}) {
    EXPECT_EQ(Stacks(Read(absl::StrCat("events: n\nob=libc.so\nfl=copy.S\nfn=copy\n0 5\n",
                                       "ob=demo\nfl=main.c\nfn=main\ncfl=copy.S\n",
                                       CallLines(callee, "5")))
                         .profile),
              (Weights{{"main;copy", 5}}));
  }
}

TEST(Callgrind, XdebugsSummaryIsNoSum) {
  const std::string text = CorpusFile("callgrind/xdebug.out");
  const ReadResult reading = Read(text);
  EXPECT_FALSE(Stacks(reading.profile).contains("[not shown]"));
  EXPECT_EQ(Stacks(reading.profile, "Memory_(bytes)")["{main};bake;php::str_repeat"], 102400);
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("estimated"));
  EXPECT_THAT(Warnings(Read(text.substr(0, text.find("summary:"))).diagnostics),
              ElementsAre("damaged-record", "estimated"));
}

TEST(Callgrind, ACostIsCutIfTheTotalsMustFollowIt) {
  const std::string body = "events: Ir\nsummary: 125\nfn=f\n0 5\nfn=g\n0 12";
  const ReadResult reading = Read("creator: callgrind-3.19.0\n" + body);
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"f", 5}, {"[not shown]", 120}}));
  EXPECT_EQ(reading.diagnostics.Count(Code::kDamagedRecord), 1);
  EXPECT_EQ(Stacks(Read(body + "0").profile), (Weights{{"f", 5}, {"g", 120}}));
}

TEST(Callgrind, CostsAboveTheTotalsAreAMismatch) {
  EXPECT_THAT(Warnings(Read("events: Ir\nfn=f\n0 5\ntotals: 4\n").diagnostics),
              ElementsAre("sum-mismatch"));
}

TEST(CallgrindWriter, RecursionCountsOnceAndInventsNoRoot) {
  const std::string text = Write(Read("main;a;b;a;c 8\nmain;a;a 4\nc;d 2\n").profile, "callgrind");
  for (const FunctionWeight& function : FunctionTable::Of(Read(text).profile).functions) {
    const Weights totals{{"main", 12}, {"a", 12}, {"b", 8}, {"c", 10}, {"d", 2}};
    EXPECT_EQ(function.total, totals.at(function.name)) << function.name;
  }
  Weights by_root;
  for (const auto& [stack, weight] : Stacks(Read(text).profile))
    by_root[stack.substr(0, stack.find(';'))] += weight;
  EXPECT_THAT(by_root, ElementsAre(testing::Key("c"), testing::Key("main")));
  EXPECT_EQ(by_root["c"] + by_root["main"], 14);
}

TEST(CallgrindWriter, NamesStayText) {
  Diagnostics diagnostics;
  const Profile profile =
      Read("(7);(1) x;totals: 3;a\x01z 5\n(7);fn=y 2\n", {.format = "folded"}).profile;
  const ReadResult back = Read(Write(profile, "callgrind", &diagnostics));
  EXPECT_EQ(Stacks(back.profile), (Weights{{"(7);(1) x;totals: 3;a\\x01z", 5}, {"(7);fn=y", 2}}));
  EXPECT_THAT(Warnings(diagnostics), ElementsAre("changed-name"));
}

TEST(CallgrindWriter, TypesKeepTheirNamesUnitsAndDecimals) {
  const Profile profile = Read(
                              " Performance counter stats for 'a':\n\n12.34 Joules power/pkg/\n"
                              "7 a-b\n9 a_b\n")
                              .profile;
  const std::string text = Write(profile, "callgrind");
  EXPECT_THAT(text, HasSubstr("\nevents: power_pkg_ a_b a_b_\n"));
  const Profile back = Read(text).profile;
  EXPECT_THAT(Types(back), ElementsAre("a-b/count", "a_b/count", "power/pkg//Joules"));
  EXPECT_EQ(FormatValue(back.Total(2), back.type(2).decimals()), "12.34");
}

}  // namespace
}  // namespace profconv::test
