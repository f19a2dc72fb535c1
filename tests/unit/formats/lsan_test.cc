#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string LeakOf(int bytes, absl::string_view rest, absl::string_view prefix = "") {
  return absl::StrCat(prefix, "Direct leak of ", bytes, " byte(s) in 1 object(s) allocated from:\n",
                      rest);
}

TEST(Lsan, LeaksAreAHeapProfile) {
  const Profile profile = Read(CorpusFile("lsan/leaky.txt")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("inuse_objects/count", "inuse_space/bytes"));
  EXPECT_EQ(
      Stacks(profile),
      (Weights{
          {"__libc_start_call_main;main;__interceptor_malloc", 3 * 100},
          {"__libc_start_call_main;main;LeaveTrail(int);Drop(Crumb*);operator new(unsigned long)",
           5 * 32}}));
  EXPECT_EQ(ByLabel(profile, "leak", "inuse_objects"), (Weights{{"direct", 4}, {"indirect", 4}}));
}

TEST(Lsan, EveryFormOfFrame) {
  const Profile profile = Read(
                              "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
                              "#0 0x10 in malloc (/a b/demo+0x10) (BuildId: 0a1b)\n"
                              "#1 0x20 in S::operator()(int) const /a b/s.h:7:3\n"
                              "#2 0x20 in work(char const*)\nwork.cc:9\n"
                              "#3 0x30  (/lib/libc.so.6+0x27249)\n"
                              "#4 0x40  (<unknown module>)\n")
                              .profile;
  EXPECT_EQ(
      Stacks(profile),
      (Weights{{"[unknown];[libc.so.6];work(char const*);S::operator()(int) const;malloc", 8}}));
  std::vector<LocationId> frames;
  profile.Unwind(profile.stack_of(0), frames);
  EXPECT_EQ(profile.BinaryOf(frames[0]), "/a b/demo");
  const Location inlined = profile.location(frames[1]);
  EXPECT_EQ(profile.string(profile.function(inlined.function).file), "/a b/s.h");
  EXPECT_EQ(inlined.line, 7);
  EXPECT_EQ(inlined.marks, ir::INLINED);
}

TEST(Lsan, WhatAPasteLeavesOutIsNotShown) {
  EXPECT_EQ(Stacks(Read("Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
                        "#0 0x10 in malloc a.c:1\n...\n#5 0x20 in main a.c:2\n[snip]\n"
                        "SUMMARY: LeakSanitizer: 20 byte(s) leaked in 3 allocation(s).\n")
                       .profile),
            (Weights{{"main;[not shown];malloc", 8}, {"[not shown]", 12}}));
  EXPECT_EQ(Stacks(Read("Direct leak of 8 byte(s) in 1 object(s) allocated from:\n"
                        "#0 0x10 in malloc a.c:1\n#1 0x20 in ma")
                       .profile),
            (Weights{{"[not shown];malloc", 8}}));
}

TEST(Lsan, EachReportIsASection) {
  const std::string text = CorpusFile("lsan/leaky.txt");
  EXPECT_EQ(Read(text + text).sections.size(), 2);
}

TEST(Lsan, RefusesASumThatOverflows) {
  const std::string leak =
      "Direct leak of 9000000000000000000 byte(s) in 1 object(s) allocated from:\n";
  EXPECT_THAT(ErrorOf(leak + leak), HasSubstr("in:2: the sum of 'inuse_space' does not fit"));
}

// "function|binary|file:line" of a stack's only frame.
std::string LeakFrame(absl::string_view line) {
  const ReadResult reading = Read(LeakOf(8, absl::StrCat(line, "\n")));
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty()) << line;
  const Profile& profile = reading.profile;
  const LocationId leaf = profile.leaf(profile.stack_of(0));
  const Location location = profile.location(leaf);
  return absl::StrCat(profile.FrameName(leaf), "|", profile.BinaryOf(leaf), "|",
                      profile.string(profile.function(location.function).file), ":", location.line);
}

TEST(Lsan, FramesOfOtherSystemsAndSymbolizers) {
  EXPECT_EQ(LeakFrame("#0 0x10 in grow+0x2c (pond:arm64e+0x3f10)"), "grow|pond|:0");
  EXPECT_EQ(LeakFrame("#0 0x10  (/a/libp.dylib:x86_64h+0x10)"), "[libp.dylib]|/a/libp.dylib|:0");
  EXPECT_EQ(LeakFrame("#0 0x10 in grow(int) C:\\my src\\p.cc(12,3)"),
            "grow(int)||C:\\my src\\p.cc:12");
  EXPECT_EQ(LeakFrame("#0 grow(int) p.cc:12:3 (pond+0x1f)"), "grow(int)|pond|p.cc:12");
  EXPECT_EQ(LeakFrame("#0 0x10 in grow ??:?"), "grow||:0");
  EXPECT_EQ(LeakFrame("#0 0x10 in ?? ??:0"), "[unknown]||:0");
  EXPECT_EQ(LeakFrame("#0 0x10 in grow p.c:7 (discriminator 2)"), "grow||p.c:7");
  EXPECT_EQ(LeakFrame("#0 0x7f... in grow (p.c:7)"), "grow||p.c:7");
  EXPECT_EQ(LeakFrame("#0 0x10 in\nPool<int,\nlong>::Grow()\np.h:7"),
            "Pool<int, long>::Grow()||p.h:7");
}

TEST(Lsan, ATestRunnerMayPrefixEachLine) {
  const std::string text =
      LeakOf(8, "12:     #0 0x10 in malloc a.c:1\n12:     #1 0x20 in main a.c:2\n12:\n", "12: ") +
      "12: SUMMARY: AddressSanitizer: 20 byte(s) leaked in 2 allocation(s).\n";
  EXPECT_EQ(Stacks(Read(text).profile), (Weights{{"main;malloc", 8}, {"[not shown]", 12}}));
}

TEST(Lsan, TheReportsOwnRemarksAreKnown) {
  const ReadResult reading = Read(absl::StrCat(
      "==7==ERROR: LeakSanitizer: detected memory leaks\n\n",
      "Too many leaks! Only the first 5000 leaks encountered will be reported.\nThe 1 top "
      "leak(s):\n",
      LeakOf(8, "#0 0x10 in f a.c:1\n\nObjects leaked above:\n0x6020 (8 bytes)\n\n"),
      "Omitting 1 more leak(s).\nSUMMARY: LeakSanitizer: 9 byte(s) leaked in 2 allocation(s).\n"));
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"f", 8}, {"[not shown]", 1}}));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("lost-samples"));
  EXPECT_EQ(reading.diagnostics.Count(Code::kOtherText), 0);
}

TEST(Lsan, TheSummaryIsChecked) {
  for (const char* summary : {"7 byte(s) leaked in 1", "9 byte(s) leaked in 1"}) {
    const ReadResult reading =
        Read(absl::StrCat(LeakOf(8, "#0 0x10 in f a.c:1\n"), "SUMMARY: LeakSanitizer: ", summary,
                          " allocation(s).\n"));
    EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("sum-mismatch")) << summary;
  }
}

TEST(Lsan, AfterProseALargerLeakIsOfAnotherReport) {
  const std::string frame = "#0 0x10 in f a.c:1\n";
  EXPECT_EQ(Read(LeakOf(8, frame) + "With the patch:\n" + LeakOf(9, frame)).sections.size(), 2);
  EXPECT_EQ(Read(LeakOf(9, frame) + "And this one:\n" + LeakOf(8, frame)).sections.size(), 1);
}

TEST(Lsan, AHeadingAloneIsNoProof) {
  EXPECT_THAT(ErrorOf(LeakOf(8, "is what the tool would print.\n")), HasSubstr("no profile found"));
}

}  // namespace
}  // namespace profconv::test
