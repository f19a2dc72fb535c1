#include <algorithm>

#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"
#include "tests/support/random.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Folded, AddsEqualStacks) {
  EXPECT_EQ(Stacks(Read("a;b 1\na;b c (d.py:3)\t2\na;b 4  \na 8").profile),
            (Weights{{"a;b", 5}, {"a;b c (d.py:3)", 2}, {"a", 8}}));
}

TEST(Folded, ReadsRbspyAndEmptyStacks) {
  EXPECT_EQ(Stacks(Read("<main> - a.rb:1;work - a.rb:7; 3\n 2\n<main> - a.rb:1; 1\n").profile),
            (Weights{{"<main> - a.rb:1;work - a.rb:7", 3}, {"<main> - a.rb:1", 1}, {"", 2}}));
}

TEST(Folded, ANameMayEndInANumber) {
  EXPECT_EQ(Stacks(Read("thread 11 7\nthread 12;run 5\nthread 13 2\n").profile),
            (Weights{{"thread 11", 7}, {"thread 12;run", 5}, {"thread 13", 2}}));
}

TEST(Folded, TwoWeightsAreBeforeAndAfter) {
  const std::string text = CorpusFile("folded/comparison.folded");
  const Profile profile = Read(text).profile;
  EXPECT_THAT(Types(profile), ElementsAre("before/count", "after/count"));
  EXPECT_EQ(Stacks(profile, "before").at("main;index"), 120);
  EXPECT_EQ(Write(profile, "folded"), text);
}

TEST(Folded, FractionsAreExact) {
  const Profile profile = Read("a;b 0.1\na;b 0,2\na;c -3.75\na;d 1.5e+03\n").profile;
  EXPECT_EQ(profile.type(0).decimals(), 2);
  EXPECT_EQ(Stacks(profile), (Weights{{"a;b", 30}, {"a;c", -375}, {"a;d", 150000}}));
  EXPECT_EQ(Write(Read(Write(profile, "pprof")).profile, "folded"),
            "a;b 0.3\na;c -3.75\na;d 1500\n");
}

TEST(Folded, ProseIsNotStacks) {
  for (const char* prose :
       {"Build number 12\nIt failed on runner 3\n", "It failed; see ticket 88\n", "1 2\n3 4\n",
        "Total: 12\n", "Some words\nretries 3\nand more words\n"}) {
    EXPECT_THAT(ErrorOf(prose), HasSubstr("no profile found")) << prose;
  }
  EXPECT_EQ(Stacks(Read("Build number 12\n", {.format = "collapsed"}).profile),
            (Weights{{"Build number", 12}}));
}

TEST(Folded, ATitleThatEndsInANumberIsLeftOutAndNamed) {
  const ReadResult reading = Read("Results of run 4711\na;b 1\na;c 2\n");
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"a;b", 1}, {"a;c", 2}}));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("skipped-lines"));
}

TEST(Folded, ARowIsDataWhateverItStartsWith) {
  for (const std::string root :
       {"~/tool.py", "# worker", "$ worker", "#1", ">pipe", "> pipe", "10:11:12 job"}) {
    const ReadResult reading = Read(absl::StrCat("main;a 1\n", root, ";<module> 8\n"));
    EXPECT_EQ(Stacks(reading.profile), (Weights{{"main;a", 1}, {root + ";<module>", 8}}));
    EXPECT_THAT(reading.diagnostics.all(), testing::IsEmpty()) << root;
  }
  EXPECT_EQ(Stacks(Read("main;a 1\n~Heap<char> 7\n").profile).at("~Heap<char>"), 7);
  EXPECT_EQ(Stacks(Read("$ cd out;head -n 20\nmain;a 1\n").profile), (Weights{{"main;a", 1}}));
}

TEST(Folded, NamesThatAllEndInNumbersAreNoComparison) {
  const Weights phases = {{"run;phase 1", 4}, {"run;phase 2", 6}};
  EXPECT_EQ(Stacks(Read("run;phase 1 4\nrun;phase 2 6\n").profile), phases);
  const std::string written =
      Write(Read("run;lap 1 4\nrun;phase 2 6\nrun;x 0\n").profile, "folded");
  EXPECT_EQ(Stacks(Read(written).profile), (Weights{{"run;lap 1", 4}, {"run;phase 2", 6}}));
  EXPECT_THAT(Warnings(Read("run;phase 1 4\n").diagnostics), ElementsAre("guessed-format"));
}

TEST(Folded, AStackThatLooksLikeProseDoesNotTellThatThereIsOneWeight) {
  const Profile profile =
      Read("z;x 0\nrun;lap 1 4\nthread 7; wait 6\n", {.format = "folded"}).profile;
  EXPECT_EQ(Write(profile, "folded"), "run;lap 1  4\nthread 7; wait 6\n");
}

TEST(Folded, ANumberSetApartInEveryNameIsNoComparisonEither) {
  const Profile laps = Read("run;lap  1 4\nrun;phase 2 6\nrun;x 0\n").profile;
  Diagnostics diagnostics;
  const std::string written = *TryWrite(laps, "folded", &diagnostics);
  EXPECT_EQ(Stacks(Read(written).profile), (Weights{{"run;lap \\x201", 4}, {"run;phase 2", 6}}));
  EXPECT_THAT(Warnings(diagnostics), ElementsAre("changed-name"));
}

TEST(Folded, TimesAndTotalsBesideTheStacksAreLeftOutAndNamed) {
  for (const char* text : {"a;b 1\na;c 2\nreal 1.25\nuser 1.00\nsys 0.25\n",
                           "a;b 1\na;c 2\ntotal 3\n", "elapsed 0.5\na;b 1\na;c 2\n"}) {
    const ReadResult reading = Read(text);
    EXPECT_EQ(Stacks(reading.profile), (Weights{{"a;b", 1}, {"a;c", 2}})) << text;
    EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("skipped-lines")) << text;
  }
  EXPECT_EQ(Stacks(Read("a;b 1\na;c 2\nidle 3\n").profile).at("idle"), 3);
}

TEST(Folded, AWeightMayEndInAPoint) {
  EXPECT_EQ(Stacks(Read("a;b 3.\na;c 4\n").profile), (Weights{{"a;b", 3}, {"a;c", 4}}));
}

TEST(Folded, ANameThatEndsInABlankIsOneFunctionAsLeafAndAsCaller) {
  EXPECT_EQ(Stacks(Read("a;Call<int  3\na;Call<int ;b 4\na;c    5\n").profile),
            (Weights{{"a;Call<int ", 3}, {"a;Call<int ;b", 4}, {"a;c", 5}}));
}

TEST(Folded, SkipsARowWithNoWeight) {
  const ReadResult reading = Read("a;b 1\na;c\na;d 2\n");
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"a;b", 1}, {"a;d", 2}}));
  EXPECT_EQ(reading.diagnostics.FirstDamage()->line, 2);
}

TEST(Folded, WritesTheCommandAsRootAndNoStraySeparator) {
  Diagnostics diagnostics;
  EXPECT_EQ(Write(Read("my app 1 1.000000: 7 cycles:\n\t10 Lfoo;::bar (/t)\n").profile, "folded",
                  &diagnostics),
            "my app;Lfoo:::bar 7\n");
  EXPECT_THAT(Warnings(diagnostics), ElementsAre("changed-name"));
}

TEST(Folded, LinesAreSortedByTheirBytes) {
  const char* names[] = {"a", "a.b", "a.b.c", "a(x)", "aa", "a<", "b", "\xc3\xa9"};
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    Weights weights;
    std::string text;
    for (int line = 0; line < 60; ++line) {
      std::string stack = random.Pick(names);
      while (!random.OneIn(3)) absl::StrAppend(&stack, ";", random.Pick(names));
      weights[stack] += line + 1;
      absl::StrAppend(&text, stack, " ", line + 1, "\n");
    }
    std::string expected;
    for (const auto& [stack, weight] : weights)
      absl::StrAppend(&expected, stack, " ", weight, "\n");
    ASSERT_EQ(Write(Read(text).profile, "folded"), expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace profconv::test
