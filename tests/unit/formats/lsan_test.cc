#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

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

}  // namespace
}  // namespace profconv::test
