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

TEST(Annotate, TheBrowserWithoutItsTitle) {
  for (const char* text :
       {" 30.00 │10:   add  $0x1,%eax   ▒\n       │      cmp  %eax,%edx  ◆\n 45.00 │    ↑ jne  "
        "10\n",
        "       │    while (n--)\n 30,00 │      add  $0x1,%eax\n 45,00 │   └──jne  10\n       │    "
        "← ret\n",
        " 30.00 |10:   add  $0x1,%eax\n       |      ldr  x0, [x1]\n 45.00 |    ^ jne  10\n",
        " 30.00  10:   add  $0x1,%eax\n              cmp  %eax,%edx\n...\n 45.00      ↑ jne  "
        "10\n"}) {
    const ReadResult reading = Read(text);
    EXPECT_EQ(ByLabel(reading.profile, "instruction"),
              (Weights{{"add $0x1,%eax", 300000}, {"jne 10", 450000}, {"", 250000}}))
        << text;
    EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty()) << text;
  }
}

TEST(Annotate, TheFunctionOfAnIndentedHeadingIsNoInstruction) {
  const ReadResult reading = Read(
      "\tSamples: 9  of event 'cycles', 4000 Hz, Event count (approx.): 90\n"
      "\tweld  /bin/shop [Percent: local period]\n"
      "\tPercent│      push   %rbp\n"
      "\t100.00 │      mov    (%rax),%eax\n");
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"weld", 1'000'000}}));
}

TEST(Annotate, AHeadingMayLackAnyOfItsLines) {
  const std::string event = "Samples: 9  of event 'cycles', 4000 Hz, Event count (approx.): 90\n";
  for (const std::string& heading : std::vector<std::string>{
           event + "weld  /bin/shop [Percent: local period]\n", event + "weld() bpf_prog_weld\n",
           "weld  weld [Percent: local period]\n", "weld  /bin/shop\n",
           "weld  /bin/shop\nPercent│\n", event + "weld() /bin/shop\nPercent        push %rbp\n"}) {
    for (const char* bar : {"│", " "}) {
      if (heading.ends_with("│\n") && bar[0] == ' ') continue;
      const ReadResult reading = Read(absl::StrCat(heading, " 60.00 ", bar, "   mov %eax,%ecx\n",
                                                   " 40.00 ", bar, "   add %ecx,%edx\n"));
      EXPECT_EQ(Stacks(reading.profile), (Weights{{"weld", 1'000'000}})) << heading << bar;
    }
  }
}

std::string Stdio2Listing(absl::string_view function, absl::string_view rest) {
  return absl::StrCat("Samples: 9  of event 'cycles', 4000 Hz, Event count (approx.): 90, ",
                      "[percent: local period]\n", function, "() /bin/shop\n", rest);
}

TEST(Annotate, Stdio2WithoutSourceHasSeveralFunctions) {
  const std::string rows = "Percent        push %rbp\n 100.00        add  $0x1,%ebx\n";
  const std::string text = Stdio2Listing("weld", rows) + Stdio2Listing("cut", rows);
  EXPECT_EQ(Stacks(Read(text).profile), (Weights{{"weld", 1'000'000}, {"cut", 1'000'000}}));
  EXPECT_EQ(Read(text + text).sections.size(), 2);
}

TEST(Annotate, CountsWithoutAColumnAreToldByTheirWidth) {
  EXPECT_THAT(Types(Read(Stdio2Listing("f", "      7        push %rbp\n")).profile),
              ElementsAre("samples/count"));
  EXPECT_THAT(Types(Read(Stdio2Listing("f", "       7000        push %rbp\n")).profile),
              ElementsAre("cycles/count"));
}

TEST(Annotate, OtherColumnsAreNoValues) {
  const Profile profile = Read(Stdio2Listing("f",
                                             "Percent   IPC Cycle\n"
                                             "  60.00  1.50    12   mov %eax,%ecx\n"
                                             "         1.50         mov %ecx,%edx\n"
                                             "  40.00               add %ecx,%edx\n"))
                              .profile;
  EXPECT_EQ(ByLabel(profile, "instruction"),
            (Weights{{"mov %eax,%ecx", 600000}, {"add %ecx,%edx", 400000}}));
}

TEST(Annotate, AProfileAfterStdio2IsASectionOfItsOwn) {
  const std::string listing = Stdio2Listing("weld", "Percent\n  10.00        mov %eax,%ecx\n\n");
  for (const char* path :
       {"perf-stat/plain.txt", "perf-report/self-callee.txt", "lsan/leaky.txt"}) {
    const ReadResult reading = Read(listing + CorpusFile(path), {.section = 2});
    EXPECT_EQ(Stacks(reading.profile), Stacks(Read(CorpusFile(path)).profile)) << path;
  }
}

TEST(Annotate, TwoExcerptsAreToldApartByOffsetsAndSums) {
  const auto excerpt = [](absl::string_view value, absl::string_view offset) {
    return absl::StrCat(" ", value, " │", offset,
                        ":   mov %eax,%ecx\n       │      add %ecx,%edx\n");
  };
  const std::string first = excerpt("40.00", "20") + "With the patch:\n";
  EXPECT_EQ(Read(first + excerpt("70.00", "30")).sections.size(), 2);
  EXPECT_EQ(Read(first + excerpt("10.00", "20")).sections.size(), 2);
  EXPECT_THAT(Warnings(Read(first + excerpt("10.00", "30")).diagnostics),
              ElementsAre("skipped-lines"));
}

TEST(Annotate, TheSummaryHasTheWeightOfRowsThatAreLeftOut) {
  const std::string summary =
      "Sorted summary for file /bin/demo\n------\n\n 60.00 a.c:5\n 30.00 a.c:9\n";
  const std::string title =
      AnnotateTitle("Percent", "10 samples") + " : 0000000000000500 <spin>:\n";
  EXPECT_EQ(
      ByInstruction(Read(summary + title).profile),
      (Weights{{"spin 0 a.c:5", 600000}, {"spin 0 a.c:9", 300000}, {"[not shown] 0", 100000}}));
  EXPECT_EQ(ByInstruction(Read(summary + title + " 60.00 : 500: nop\n").profile),
            (Weights{{"spin 500", 600000}, {"spin 0", 300000}, {"[not shown] 0", 100000}}));
  EXPECT_EQ(Stacks(Read(summary).profile)["[unknown]"], 900000);
}

TEST(Annotate, TheCountInTheTitleIsChecked) {
  const ReadResult reading =
      Read(AnnotateTitle("Samples", "5 samples") + " : 500 <f>:\n 7 : 500: nop\n");
  EXPECT_THAT(Warnings(reading.diagnostics), ElementsAre("sum-mismatch"));
}

TEST(Annotate, ARowThatIsCutIsCounted) {
  const ReadResult reading =
      Read(AnnotateTitle("Percent", "5 samples") + " : 500 <f>:\n 60.00 : 500: nop\n 40.00 : 5");
  EXPECT_EQ(reading.diagnostics.Count(Code::kDamagedRecord), 1);
}

TEST(Annotate, OtherTablesAreNotClaimed) {
  for (const char* text :
       {"12.50 │ apples, pears\n30.00 │ plums, figs\n", "Samples │ Name\n     12 │ first\n",
        "12.50 │ mov %eax,%ebx │\n30.00 │ add %eax,%ebx │\n",
        "1.00   0.50   mulps %xmm0,%xmm1\n1.00   0.50   addps %xmm0,%xmm1\n"}) {
    EXPECT_THAT(ErrorOf(text), testing::HasSubstr("no profile found")) << text;
  }
}

TEST(Annotate, CountsWithoutAHeadingNeedTheFormatsName) {
  const char* text = "     12 │ mov %eax,%ecx\n     13 │ add %ecx,%edx\n";
  EXPECT_THAT(ErrorOf(text), testing::HasSubstr("no profile found"));
  EXPECT_EQ(Stacks(Read(text, {.format = "perf-annotate"}).profile, "samples"),
            (Weights{{"[unknown]", 25}}));
}

TEST(Annotate, AWrappedScrollBarIsNoDamage) {
  const ReadResult reading =
      Read(" 60.00 │  mov %eax,%ecx\n ▒\n 30.00 │  add %ecx,%edx\n ◆\n 10.00 │  nop\n ▒\n");
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"[unknown]", 1'000'000}}));
  EXPECT_THAT(Warnings(reading.diagnostics), IsEmpty());
}

}  // namespace
}  // namespace profconv::test
