#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string TwoThreads() { return CorpusFile("haiku/two-threads.txt"); }

TEST(HaikuReader, ConservesEveryTick) {
  const ReadResult reading = Read(TwoThreads());
  EXPECT_THAT(Types(reading.profile), ElementsAre("samples/count", "cpu/nanoseconds"));
  EXPECT_EQ(Stacks(reading.profile, "samples"),
            (Weights{{"Channel::Resample(float const*, unsigned long)", 380},
                     {"memcpy", 160 + 72 + 50},
                     {"Bus::Sum() [clone .localalias]", 120},
                     {"release_sem_etc", 40},
                     {"[unknown]", 8 + 20},
                     {"BView::FillRect(BRect, pattern)", 150}}));
  EXPECT_EQ(ByLabel(reading.profile, "comm"),
            (Weights{{"Mixer", 400'000'000}, {"w>Mixer: \"Demo\" (2)", 100'000'000}}));
  EXPECT_EQ(ByLabel(reading.profile, "tid", "samples"), (Weights{{"301", 800}, {"305", 200}}));
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
}

TEST(HaikuReader, ImagesAreMappings) {
  const Profile profile = Read(TwoThreads()).profile;
  Weights memcpy_by_image;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const LocationId leaf = profile.leaf(profile.stack_of(sample));
    if (profile.FrameName(leaf) == "memcpy")
      memcpy_by_image[std::string(profile.BinaryOf(leaf))] += profile.value(sample, 0);
  }
  EXPECT_EQ(memcpy_by_image,
            (Weights{{"kernel_x86_64", 72}, {"/boot/system/lib/libroot.so", 210}}));
}

TEST(HaikuReader, WhatACutPasteLacksIsNotShown) {
  const std::string text = TwoThreads();
  const ReadResult reading = Read(text.substr(0, text.find("          72 ")));
  EXPECT_EQ(Stacks(reading.profile, "samples").at("[not shown]"), 72 + 40);
  EXPECT_EQ(reading.profile.Total(0), 800);
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("sum-mismatch"));
}

TEST(HaikuReader, WarnsWhenRowsExceedTheHeader) {
  const ReadResult reading =
      Read(absl::StrReplaceAll(TwoThreads(), {{"200 (100000 us)", "190 (95000 us)"}}));
  EXPECT_EQ(reading.profile.Total(0), 1000);
  // One warning is for the percentages, and one for the total.
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("sum-mismatch", "sum-mismatch"));
}

TEST(HaikuReader, InclusiveHitsAreATypeOfTheirOwn) {
  const ReadResult reading = Read(
      "profiling results for summary \"all\" (1):\ntick interval: 1000 us\ntotal ticks: 10 (10000 "
      "us)\n"
      "unknown ticks: 0 (0 us, 0.00%)\ndropped ticks: 3 (3000 us, 30.00%)\nsamples/tick: 1.7\n"
      "hits in us in % image function\n10 10000 100.00 1 main\n7 7000 70.00 1 work\n");
  EXPECT_THAT(Types(reading.profile), ElementsAre("inclusive/count"));
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"main", 10}, {"work", 7}}));
  EXPECT_EQ(ByLabel(reading.profile, "comm"), (Weights{{"", 17}}));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("overlap", "lost-samples"));
}

TEST(HaikuReader, BareRowsKeepTheirPercentages) {
  const ReadResult reading = Read("300 30000 30.00 1 memcpy\n100 10000 10.00 1 memset\n");
  EXPECT_EQ(Stacks(reading.profile, "samples"),
            (Weights{{"memcpy", 300}, {"memset", 100}, {"[not shown]", 600}}));
  EXPECT_EQ(reading.profile.Total(1), 100'000'000);
}

std::string HaikuBlock(int id, int interval, absl::string_view name) {
  return absl::StrCat("profiling results for thread \"t\" (", id, "):\ntick interval: ", interval,
                      " us\ntotal ticks: 1 (", interval, " us)\nhits in us in % image function\n1 ",
                      interval, " 100.00 1 ", name);
}

TEST(HaikuReader, TwoRunsAreNotAddedUp) {
  const std::string first = HaikuBlock(1, 1000, "f\n");
  EXPECT_EQ(Read(first + HaikuBlock(2, 1000, "f\n")).sections.size(), 1);
  EXPECT_EQ(Read(first + HaikuBlock(1, 1000, "g\n")).sections.size(), 2);
  EXPECT_EQ(Read(first + HaikuBlock(2, 500, "f\n")).sections.size(), 2);
}

TEST(HaikuReader, MailMayWrapAName) {
  for (const char* name : {"Bus::Sum(int,\nlong)\nconst\n", "\nBus::Sum(int, long) const\n"}) {
    const ReadResult reading = Read(HaikuBlock(1, 1000, name));
    EXPECT_EQ(Stacks(reading.profile, "samples"), (Weights{{"Bus::Sum(int, long) const", 1}}));
    EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
  }
}

TEST(HaikuReader, ARowThatIsCutIsDroppedAndCounted) {
  const ReadResult reading = Read(HaikuBlock(1, 1000, "Bus::Sum(in"));
  EXPECT_EQ(Stacks(reading.profile, "samples"), (Weights{{"[not shown]", 1}}));
  EXPECT_EQ(reading.diagnostics.Count(Code::kDamagedRecord), 1);
}

TEST(HaikuReader, TheProgramsOutputBetweenRowsIsCounted) {
  const ReadResult reading =
      Read(absl::StrReplaceAll(TwoThreads(), {{"          72 ", "hello\n 72 "}}));
  EXPECT_EQ(reading.profile.Total(0), 1000);
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("skipped-lines"));
}

TEST(HaikuReader, TimeComesOnlyFromTheText) {
  const std::string images = "hits unknown image\n4 4 1 /bin/a\n";
  EXPECT_THAT(Types(Read(images).profile), ElementsAre("samples/count"));
  EXPECT_EQ(Stacks(Read("total ticks: 4 (2000 us)\n" + images).profile),
            (Weights{{"[unknown]", 2'000'000}}));
}

TEST(HaikuReader, OtherCountersAndTablesAreNoProfile) {
  for (const char* text : {"total ticks: 120\n", "1 10 0.50 3 apples\n2 20 7.25 4 pears\n"})
    EXPECT_THAT(ErrorOf(text), testing::HasSubstr("no profile found")) << text;
}

TEST(HaikuWriter, InventsNoTimeAndWarnsOfAChangedName) {
  Diagnostics diagnostics;
  const std::string text = Write(Read("main;a\x01z 5\nmain;b 7\n").profile, "haiku", &diagnostics);
  EXPECT_THAT(Warnings(diagnostics), ElementsAre("changed-name"));
  EXPECT_THAT(Types(Read(text).profile), ElementsAre("samples/count"));
  EXPECT_EQ(Read(text).profile.Total(0), 12);
}

}  // namespace
}  // namespace profconv::test
