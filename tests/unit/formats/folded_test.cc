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
