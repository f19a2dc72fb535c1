#include "absl/strings/str_cat.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// From "function address file:line" to its weight.
Weights ByInstruction(const Profile& profile) {
  Weights weights;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const LocationId id = profile.leaf(profile.stack_of(sample));
    const Location location = profile.location(id);
    const absl::string_view file = profile.string(profile.function(location.function).file);
    weights[absl::StrCat(profile.FrameName(id), " ", absl::Hex(location.address),
                         file.empty() ? "" : absl::StrCat(" ", file, ":", location.line))] +=
        profile.value(sample, profile.default_type());
  }
  return weights;
}

std::string AnnotateTitle(absl::string_view column, absl::string_view note) {
  return absl::StrCat(" ", column, " |\tSource code & Disassembly of demo for cycles (", note,
                      ")\n------\n");
}

TEST(Annotate, FunctionsWeighWhatTheirTitlesSay) {
  const ReadResult reading = Read(CorpusFile("perf-annotate/stdio.txt"));
  EXPECT_THAT(Types(reading.profile), ElementsAre("samples/count", "share/ppm"));
  EXPECT_EQ(Stacks(reading.profile, "samples"),
            (Weights{{"bakery::Knead(int)", 216},
                     {"bakery::Fold(int)", 110},
                     {"bakery::Oven<int, char const*>::operator()(int) const", 34},
                     {"bakery::Sweep()", 2}}));
  EXPECT_NEAR(ByInstruction(reading.profile)["bakery::Knead(int) 11bf ././bakery.cc:15"],
              282400.0 * 216 / 362, 1);
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
}

TEST(Annotate, Stdio2HasAddressesOnlyAtLabels) {
  const ReadResult reading = Read(CorpusFile("perf-annotate/stdio2.txt"));
  EXPECT_EQ(ByInstruction(reading.profile)["bakery::Knead 11ce ././bakery.cc:15"], 23100);
  EXPECT_EQ(ByLabel(reading.profile, "instruction")["jl 16"], 213000);
  EXPECT_EQ(reading.profile.Total(0), 1'000'000);
  EXPECT_EQ(reading.diagnostics.Count(Code::kOtherText), 0);
}

TEST(Annotate, TheBrowser) {
  const Profile profile = Read(
                              "mid  /bin/demo [Percent: local period]\n"
                              "Percent│     push %rbp\n"
                              " 75.00 │10:┌─→add  $0x1,%eax\n"
                              "       │   │  cmp  %eax,%edx\n"
                              " 25.00 │   └──jne  10\n")
                              .profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"mid", 1'000'000}}));
  EXPECT_EQ(ByLabel(profile, "instruction"),
            (Weights{{"add $0x1,%eax", 750000}, {"jne 10", 250000}}));
}

TEST(Annotate, EachMemberOfAGroupIsAType) {
  const Profile profile = Read(CorpusFile("perf-annotate/group.txt")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("task-clock/ppm", "cpu-clock/ppm"));
  EXPECT_EQ(ByLabel(profile, "instruction")["add $0x1,%rax"], 211300);
  EXPECT_EQ(ByLabel(profile, "instruction", "task-clock")["add $0x1,%rax"], 209300);
}

TEST(Annotate, TheSortedSummaryIsNotCountedAgain) {
  const Profile profile =
      Read(absl::StrCat("Sorted summary for file /bin/demo\n------\n\n   60.00 a.c:5\n",
                        AnnotateTitle("Percent", "10 samples"), " : 0000000000000500 <spin>:\n",
                        " a.c:5   60.00 :   500:   nop\n   40.00 :   501:   ret // a.c:6\n"))
          .profile;
  EXPECT_EQ(ByInstruction(profile),
            (Weights{{"spin 500 a.c:5", 600000}, {"spin 501 a.c:6", 400000}}));
}

TEST(Annotate, CountsAndPeriodsAreExact) {
  const std::string rows = " : 500 <spin>:\n 7 : 500: nop\n 2 : 501: ret\n";
  const Profile counts = Read(AnnotateTitle("Samples", "10 samples") + rows).profile;
  EXPECT_EQ(Stacks(counts, "samples"), (Weights{{"spin", 9}, {"spin;[not shown]", 1}}));
  const Profile periods = Read(AnnotateTitle("Period", "2 samples") + rows).profile;
  EXPECT_EQ(Stacks(periods, "cycles"), (Weights{{"spin", 9}}));
}

TEST(Annotate, GlobalPercentagesAreToldByTheirSum) {
  const auto read = [](absl::string_view first, absl::string_view second) {
    return Stacks(Read(absl::StrCat(AnnotateTitle("Percent", "3 samples, percent: global period"),
                                    " : 500 <f>:\n ", first, " : 500: nop\n",
                                    AnnotateTitle("Percent", "1 samples, percent: global period"),
                                    " : 600 <g>:\n ", second, " : 600: nop\n"))
                      .profile);
  };
  EXPECT_EQ(read("30.00", "10.00"),
            (Weights{{"f", 300000}, {"g", 100000}, {"[not shown]", 600000}}));
  EXPECT_EQ(read("100.00", "100.00"), (Weights{{"f", 750000}, {"g", 250000}}));
}

TEST(Annotate, ALogMayRepeatRowsAndDropTitles) {
  const ReadResult reading = Read(
      ": 0 0x500 <spin>:\n60.00 : 508: je 0x500 <spin>\n"
      "10.00 : 500: nop\n60.00 : 508: je 0x500 <spin>\n"
      "20.00 : 520: push %rbp\n80.00 : 524: jmp 0x530 <near+0x10>\n"
      "100.00 : ffffffff81000000: ret\n");
  EXPECT_EQ(ByInstruction(reading.profile),
            (Weights{{"spin 500", 100000},
                     {"spin 508", 600000},
                     {"[not shown] 0", 300000},
                     {"near 520", 200000},
                     {"near 524", 800000},
                     {"0xffffffff81000000 ffffffff81000000", 1'000'000}}));
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("guessed-structure", "overlap"));
}

TEST(Annotate, AFunctionThatComesAgainIsAnotherSection) {
  const std::string text = CorpusFile("perf-annotate/stdio.txt");
  EXPECT_EQ(Read(text + text).sections.size(), 2);
}

TEST(Annotate, MailMayWrapATitleOrASymbol) {
  const std::string name = "bakery::Oven<int, char const*>::operator()(int)";
  const Profile profile =
      Read(absl::StrCat(AnnotateTitle("Percent", "7\nsamples, percent: local period"),
                        "  : 5   00000000000013d2 <", name, "\nconst>:\n 100.00 : 13d2: nop\n"))
          .profile;
  EXPECT_EQ(Stacks(profile, "samples"), (Weights{{name + " const", 7}}));
}

TEST(Annotate, TheHeadOfAReportIsNotClaimed) {
  EXPECT_EQ(ErrorOf("Samples: 4K of event 'cycles', Event count (approx.): 9\n"
                    "Overhead  Command  Shared Object  Symbol\n  99.00%  a  /bin/a  [.] main\n",
                    {.format = "perf-annotate"})
                .find("in:1: no perf-annotate profile"),
            0);
}

}  // namespace
}  // namespace profconv::test
