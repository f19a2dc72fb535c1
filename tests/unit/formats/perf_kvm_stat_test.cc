#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string KvmExits() { return CorpusFile("perf-kvm-stat/exits.txt"); }

std::string KvmExitsUpTo(absl::string_view end) {
  const std::string text = KvmExits();
  return text.substr(0, text.find(std::string(end)));
}

TEST(KvmStat, TimesFitEveryFigureAndAddUpToTheTotal) {
  const ReadResult reading = Read(KvmExits());
  EXPECT_THAT(Types(reading.profile), ElementsAre("samples/count", "time/nanoseconds"));
  EXPECT_EQ(
      Stacks(reading.profile, "samples"),
      (Weights{
          {"MSR_WRITE", 700000}, {"EXTERNAL_INTERRUPT", 289990}, {"HLT", 10000}, {"CPUID", 10}}));
  Weights times = Stacks(reading.profile);
  EXPECT_EQ(reading.profile.Total(1), 50'000'000'000);
  EXPECT_NEAR(times["HLT"] / 10000.0, 4'781'420, 5);
  EXPECT_NEAR(times["MSR_WRITE"] / 5e8, 1.72, 0.005);
  EXPECT_NEAR(times["CPUID"], 8500, 50);  // Its share is printed as 0.00%.
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
}

TEST(KvmStat, TheBrowserHasExactTimesAndMaxBeforeMin) {
  const ReadResult reading = Read(CorpusFile("perf-kvm-stat/browser.txt"));
  EXPECT_EQ(Stacks(reading.profile),
            (Weights{{"EPT_VIOLATION", 2525000}, {"IO_INSTRUCTION", 9760000}, {"CPUID", 6300}}));
  EXPECT_EQ(ByLabel(reading.profile, "min", "samples"),
            (Weights{{"1200", 505}, {"4100", 488}, {"600", 7}}));
  EXPECT_EQ(ByLabel(reading.profile, "max", "samples")["310000"], 488);
  EXPECT_EQ(ByLabel(reading.profile, "mean", "samples")["900"], 7);
}

TEST(KvmStat, ElidedRowsAreNotShown) {
  const Profile profile = Read(absl::StrCat(KvmExitsUpTo(" HLT"), "[..]\n\nTotal Samples:1000000, ",
                                            "Total events handled time:50000000.00us.\n"))
                              .profile;
  EXPECT_EQ(Stacks(profile, "samples")["[not shown]"], 10010);
  EXPECT_EQ(profile.Total(1), 50'000'000'000);
}

TEST(KvmStat, ACutTableIsMadeUpByItsPercentages) {
  const ReadResult reading = Read(KvmExitsUpTo("99873"));
  EXPECT_NEAR(Stacks(reading.profile, "samples")["[not shown]"], 10010, 100);
  EXPECT_NEAR(100.0 * Stacks(reading.profile)["[not shown]"] / reading.profile.Total(1), 95.63,
              0.01);
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("damaged-record", "estimated"));
}

TEST(KvmStat, WrappedRowsAndDecimalCommas) {
  const Weights expected = Stacks(Read(KvmExits()).profile);
  EXPECT_EQ(
      Stacks(Read(absl::StrReplaceAll(KvmExits(), {{"us      ", "us\n"}, {"time:", "\ntime:"}}))
                 .profile),
      expected);
  EXPECT_EQ(Stacks(Read(absl::StrReplaceAll(KvmExits(), {{"us.", "us."}, {".", ","}})).profile),
            expected);
}

TEST(KvmStat, OfLiveScreensTheLastIsRead) {
  const ReadResult reading = Read(absl::StrCat(
      "10:00:01.000001", KvmExits(), "10:00:02.000001\n\nAnalyze events for all VMs, VCPU 3:\n",
      "Host interruption 4 100.00% 100.00% 2.50us ( +- 1.00% )\n",
      "Total Samples:4, Total events handled time:10.00us.\nLost events: 3\n"));
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"Host interruption", 10000}}));
  EXPECT_EQ(reading.diagnostics.Count(Code::kLostSamples), 1);
}

TEST(KvmStat, RefusesTimesThatOverflow) {
  EXPECT_THAT(ErrorOf("\nHLT 9000000000000 100.00% 100.00% 9000000000.00us ( +- 1.00% )\n"),
              HasSubstr("in:2: the times do not fit"));
}

std::string KvmRow(absl::string_view key, int samples, absl::string_view percent) {
  return absl::StrCat(key, " ", samples, " ", percent, "% ", percent, "% 2.00us ( +- 1.00% )\n");
}

TEST(KvmStat, AKeyMayHaveTwoRowsWithMessagesBetweenThem) {
  const ReadResult reading = Read(absl::StrCat(
      KvmRow("UNKNOWN", 30, "60.00"), "one\ntwo\nthree messages\n", KvmRow("UNKNOWN", 20, "40.00"),
      "Total Samples:50, Total events handled time:100.00us.\n"));
  EXPECT_EQ(Stacks(reading.profile, "samples"), (Weights{{"UNKNOWN", 50}}));
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
}

TEST(KvmStat, RowsOfAnotherTotalAreAnotherTable) {
  EXPECT_EQ(Read(KvmRow("HLT", 30, "30.00") + KvmRow("HLT", 80, "20.00")).sections.size(), 2);
  EXPECT_EQ(
      Read(KvmRow("HLT", 70, "70.00") + "after:\n" + KvmRow("VMCALL", 60, "60.00")).sections.size(),
      2);
}

TEST(KvmStat, TheTablesOwnFiguresAreChecked) {
  for (const auto& [right, wrong] :
       {std::pair("Samples:1000000", "Samples:999999"),
        std::pair("time:50000000.00", "time:90000000.00"), std::pair("70.00%", "60.00%")}) {
    const ReadResult reading = Read(absl::StrReplaceAll(KvmExits(), {{right, wrong}}));
    EXPECT_THAT(Warnings(reading.diagnostics), testing::Contains("sum-mismatch")) << wrong;
  }
}

TEST(KvmStat, ADamagedRowBetweenOthersIsReported) {
  const ReadResult reading = Read(
      absl::StrCat(KvmRow("HLT", 50, "50.00"), "CPUID 3O 30.00%\n", KvmRow("VMCALL", 20, "20.00")));
  EXPECT_EQ(reading.diagnostics.Count(Code::kSkippedLines), 1);
}

}  // namespace
}  // namespace profconv::test
