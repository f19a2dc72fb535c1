// What newer versions of perf print, and texts that are easily misread.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kOvenHead = "oven  4711  10.000001:          5 cycles: \n";
constexpr const char* kHeat = "\t            1100 heat+0x1 (/bin/oven)\n";
constexpr const char* kBake = "\t            1200 bake+0x1 (/bin/oven)\n";
constexpr const char* kMain = "\t            1300 main+0x1 (/bin/oven)\n";

TEST(PerfScriptShapes, ARecordThatEndsInIndentationIsDroppedAndCounted) {
  const std::string whole = absl::StrCat(kOvenHead, kHeat, kBake, kMain, "\n");
  const ReadResult result = Read(absl::StrCat(whole, kOvenHead, kHeat, kBake, "\t     "));
  EXPECT_EQ(Stacks(result.profile), (Weights{{"main;bake;heat", 5}}));
  EXPECT_THAT(Warnings(result.diagnostics), ElementsAre("damaged-record"));
}

TEST(PerfScriptShapes, AChainThatHeadHasCutKeepsItsWeightUnderNotShown) {
  const std::string whole = absl::StrCat(kOvenHead, kHeat, kBake, kMain, "\n");
  EXPECT_EQ(Stacks(Read(absl::StrCat(whole, kOvenHead, kHeat, kBake)).profile),
            (Weights{{"main;bake;heat", 5}, {"[not shown];bake;heat", 5}}));
  EXPECT_EQ(Stacks(Read(absl::StrCat(whole, kOvenHead, kBake, kMain)).profile),
            (Weights{{"main;bake;heat", 5}, {"main;bake", 5}}));
}

TEST(PerfScriptShapes, OffCpuSamplesHaveATimePastAllOthers) {
  const ReadResult result = Read(absl::StrCat(
      kOvenHead, kHeat, kMain, "\noven  4711 18446744069.414584:     700000 offcpu-time: \n", kBake,
      kMain, "\n"));
  EXPECT_EQ(Stacks(result.profile, "offcpu-time"), (Weights{{"main;bake", 700000}}));
  EXPECT_EQ(result.profile.metadata().duration_nanos(), 0);
  EXPECT_THAT(result.diagnostics.all(), IsEmpty());
}

TEST(PerfScriptShapes, ABranchIsASampleAtItsSource) {
  EXPECT_EQ(
      Stacks(Read("            oven  4711 [001]    10.000001:          1 branches:u:      "
                  "55d0c0a01100 heat+0x1 (/bin/oven) =>     55d0c0a01200 bake+0x0 (/bin/oven)\n")
                 .profile),
      (Weights{{"heat", 1}}));
}

TEST(PerfScriptShapes, AFieldAfterTheSymbolIsNoPartOfItsName) {
  for (const char* frame : {"heat+0x1 ABI:2    SP:0x7ffc0000", "heat ABI:2    SP:0x7ffc0000",
                            "heat insn: 48 89", "heat+0x1         1f3a000"}) {
    EXPECT_EQ(
        Stacks(
            Read(absl::StrCat(
                     "            oven  4711    10.000001:          5 cycles:      55d0c0a01100 ",
                     frame, "\n"))
                .profile),
        (Weights{{"heat", 5}}))
        << frame;
  }
}

TEST(PerfScriptShapes, DeferredUserFramesJoinEverySampleThatWaitsForThem) {
  const char* in_kernel = "\tffffffff81001000 vfs_read+0x1 ([kernel.kallsyms])\n";
  const char* cookie = "\t       200000001 (cookie) ([unknown])\n\n";
  const ReadResult result = Read(
      absl::StrCat(kOvenHead, in_kernel, cookie, kOvenHead, cookie,
                   "oven  4711  10.000002: DEFERRED CALLCHAIN [cookie: 200000001]\n", kBake, kMain,
                   "\n", kOvenHead, in_kernel, "\t       300000001 (cookie) ([unknown])\n\n"));
  EXPECT_EQ(Stacks(result.profile),
            (Weights{{"main;bake;vfs_read", 5}, {"main;bake", 5}, {"[not shown];vfs_read", 5}}));
  EXPECT_THAT(Warnings(result.diagnostics), IsEmpty());
}

TEST(PerfScriptShapes, AHeadThatATabIndentsIsNoFrame) {
  const Profile profile =
      Read(
          "\tcc 31 10.000001: 7 cycles:\n\t\t1100 heat (/bin/cc)\n\t\t1300 main (/bin/cc)\n\tcc 31 "
          "10.000002: 2 cycles:\n\t\t1300 main (/bin/cc)\n")
          .profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"main;heat", 7}, {"main", 2}}));
}

TEST(PerfScriptShapes, ATidIsNoPartOfACommandThatHappensToFillTheField) {
  const Profile profile =
      Read(
          "       oven  471 10.000001:          1 cycles:  ffffffff81001000 f (/vmlinux)\n"
          "        oven 471 10.000002:    2 cycles: ffffffff81001000 f (/vmlinux)\n"
          "       oven 4711 10.000003:          4 cycles:  ffffffff81001000 f (/vmlinux)\n")
          .profile;
  EXPECT_EQ(ByLabel(profile, kCommLabel), (Weights{{"oven", 7}}));
}

TEST(PerfScriptShapes, RecordsWithAndWithoutPeriodsAreNotAdded) {
  const ReadResult result =
      Read(absl::StrCat(kOvenHead, kHeat, "\noven  4711  10.000002: cycles: \n", kBake, "\n"));
  EXPECT_EQ(Stacks(result.profile), (Weights{{"heat", 5}}));
  EXPECT_EQ(Stacks(result.profile, "cycles#2"), (Weights{{"bake", 1}}));
  EXPECT_THAT(Warnings(result.diagnostics), ElementsAre("unlike-weights"));
}

TEST(PerfScriptShapes, AnInlinedFrameHasTheBinaryOfItsHostIfThereIsOne) {
  const std::string text = absl::StrCat(kOvenHead, "\t            9000 alias+0x1 (inlined)\n",
                                        "\t            1200 stir+0x1 (inlined)\n", kBake, "\n");
  const Profile profile = Read(Write(Read(text).profile, "pprof")).profile;
  std::vector<LocationId> frames;
  profile.Unwind(profile.stack_of(0), frames);
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_EQ(profile.BinaryOf(frames[0]), "");
  EXPECT_EQ(profile.BinaryOf(frames[1]), "/bin/oven");
  EXPECT_NE(profile.location(frames[1]).marks & ir::INLINED, 0U);
}

TEST(PerfScriptShapes, EventsThatAreNotUsedTakeOneRowEach) {
  std::string text;
  for (int i = 0; i < 600; ++i)
    absl::StrAppendFormat(&text, "oven  4711  10.%06d: probe:e%d: \n%s\n", i, i % 30, kHeat);
  const Profile first = Read(text, {.only_type = ""}).profile;
  EXPECT_EQ(first.sample_count(), 20U + 29);
  EXPECT_EQ(Stacks(first), (Weights{{"heat", 20}}));
  EXPECT_EQ(first.Total(first.FindType("probe:e7")), 20);
  EXPECT_EQ(Stacks(Read(text, {.only_type = "probe:e7"}).profile, "probe:e7"),
            (Weights{{"heat", 20}}));
}

TEST(PerfScriptShapes, TheWriterSaysThatItHasEscapedAName) {
  Diagnostics diagnostics;
  Write(Read("a;b\x01 1\na;c 1\n").profile, "perf-script", &diagnostics);
  EXPECT_THAT(Warnings(diagnostics), ElementsAre("changed-name"));
}

}  // namespace
}  // namespace profconv::test
