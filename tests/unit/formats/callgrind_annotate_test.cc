#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(CallgrindAnnotate, WhatTheThresholdHidesIsNotShown) {
  const ReadResult reading = Read(CorpusFile("callgrind-annotate/leaky.txt"));
  EXPECT_THAT(Types(reading.profile), ElementsAre("Dr/count", "D1mw/count", "Ir/count"));
  EXPECT_EQ(Stacks(reading.profile)["Even(int)'2"], 6500);
  EXPECT_EQ(Stacks(reading.profile)["[not shown]"],
            14646 - 6500 - 6496 - 1024 - 328 - 70 - 65 - 54);
  EXPECT_EQ(reading.profile.Total(0), 4350);
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
}

TEST(CallgrindAnnotate, AFileDoesNotCountBesideItsFunctions) {
  const ReadResult reading = Read(
      "Ir______\n\n1,000 (100.0%)  PROGRAM TOTALS\n\n-- File:function summary\n------\n"
      "  Ir______  file:function\n\n< 700 (70.0%, 70.0%)  a.c:\n  400 (40.0%)   sow\n"
      "  250 (25.0%)   reap\n\n< 300 (30.0%, 100.0%)  b.c:ns::thresh()\n\n------\n"
      "-- Function:file summary\n------\n> 400 (40.0%, 40.0%)  sow:\n  400 (40.0%)  a.c\n");
  EXPECT_EQ(Stacks(reading.profile, "Ir"),
            (Weights{{"sow", 400}, {"reap", 250}, {"ns::thresh()", 300}, {"[not shown]", 50}}));
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
}

TEST(CallgrindAnnotate, RowsAloneKeepTheirPercentages) {
  const ReadResult reading =
      Read("5,000 (50.00%)  a.c:sow [/bin/farm]\n2,000 (20.00%)  ???:reap\n");
  EXPECT_EQ(Stacks(reading.profile),
            (Weights{{"sow", 5000}, {"reap", 2000}, {"[not shown]", 3000}}));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("estimated"));
}

TEST(CallgrindAnnotate, RowsAboveTheTotalAreInclusive) {
  const ReadResult reading = Read("100  PROGRAM TOTALS\n\n100  a.c:main\n 60  a.c:sow\n");
  EXPECT_EQ(reading.profile.type(0).accuracy(), ir::SampleType::INCLUSIVE);
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("overlap"));
}

TEST(CallgrindAnnotate, APercentageIsCheckedAgainstTheTotal) {
  EXPECT_THAT(Warnings(Read("100 (100.0%)  PROGRAM TOTALS\n 60 (50.00%)  sow\n").diagnostics),
              ElementsAre("sum-mismatch"));
}

TEST(CallgrindAnnotate, AListOfCountsIsNoProfile) {
  EXPECT_THAT(ErrorOf("50 (50.0%) passed\n20 (20.0%) failed\n"),
              testing::HasSubstr("no profile found"));
}

}  // namespace
}  // namespace profconv::test
