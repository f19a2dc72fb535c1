// The whole reader, on text that is cut, wrapped or out of the ordinary.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr absl::string_view kMillionCycles =
    "# Samples: 50K of event 'cycles:P'\n# Event count (approx.): 1000000\n";

// The stacks of a report that must read without a warning.
Weights QuietStacks(absl::string_view text, absl::string_view type = {}) {
  const ReadResult result = Read(text);
  EXPECT_THAT(Warnings(result.diagnostics), IsEmpty()) << text;
  return Stacks(result.profile, type);
}

std::string MessagesOf(absl::string_view text) {
  const ReadResult result = Read(text);
  std::string messages;
  for (const Diagnostic& diagnostic : result.diagnostics.all())
    absl::StrAppend(&messages, NameOf(diagnostic.code), ": ", diagnostic.message, "\n");
  return messages;
}

TEST(PerfReport, PutsPrunedAndMissingWeightWhereItsFramesWouldBe) {
  const ReadResult reading = Read(R"(
    60.00%  shop  shop  [.] memcpy
            |
            ---memcpy
               |
               |--30.00%--copy
               |          main
                --20.00%--save
                          main
)");
  EXPECT_EQ(Stacks(reading.profile), (Weights{{"main;copy;memcpy", 300000},
                                              {"main;save;memcpy", 200000},
                                              {"[not shown];memcpy", 100000},
                                              {"[not shown]", 400000}}));
}

TEST(PerfReport, TakesNoFunctionForARootWhoseCallersMayBePruned) {
  std::string text;
  for (int i = 0; i < 10; ++i)
    absl::StrAppendFormat(&text, "  9.00%%  t  t  [.] f%d\n|\n---f%d\nloop\n\n", i, i);
  // On either side of kLightestRoot.
  Weights stacks = Stacks(
      Read(text +
           "  6.00%  t  t  [.] idle\n|\n---idle\n  4.00%  t  t  [.] memmove\n|\n---memmove\n")
          .profile);
  EXPECT_EQ(stacks["loop;f0"], 90000);
  EXPECT_EQ(stacks["idle"], 60000);
  EXPECT_EQ(stacks["[not shown];memmove"], 40000);
}

TEST(PerfReport, SeesCalleesOnlyWhereChildrenExceedsSelfByMoreThanRounding) {  // of_two_rows()
  EXPECT_THAT(MessagesOf("50.00%  49.992%  t  t  [.] f\n"),
              testing::Not(HasSubstr("took the Self column")));
  EXPECT_THAT(MessagesOf("50.00%  49.988%  t  t  [.] f\n"), HasSubstr("took the Self column"));
}

TEST(PerfReport, CompletesANameThatPerfCutInItsTree) {
  const std::string name(1100, 'x');
  const std::string text = absl::StrCat("60.00% t t [.] f\n---f\n", name.substr(0, 1023),
                                        "\nmain\n\n40.00% t t [.] ", name, "\n");
  EXPECT_EQ(Stacks(Read(text).profile)["main;" + name + ";f"], 600000);
}

TEST(PerfReport, KnowsAHierarchyWithoutItsTitles) {
  const Profile profile = Read(R"(
    70.00%        shop
       70.00%        libc.so.6
          70.00%        [.] memcpy
    30.00%        cron
       30.00%        cron
          30.00%        [.] main
)")
                              .profile;
  EXPECT_EQ(Stacks(profile), (Weights{{"memcpy", 700000}, {"main", 300000}}));
  EXPECT_EQ(ByLabel(profile, kCommLabel), (Weights{{"shop", 700000}, {"cron", 300000}}));
}

TEST(PerfReport, FindsTheNumberOfSamplesBehindARoundedHeader) {
  constexpr int kSamples = 8196;
  std::string text = "# Samples: 8K of event 'cpu-clock'\n# Event count (approx.): 32784000000\n";
  Weights expected;
  for (int samples = 127, left = kSamples; left > 0; left -= samples--) {
    if (samples == 1) samples = left;
    absl::StrAppendFormat(&text, "  %.2f%%  shop  shop  [.] f%d\n", 100.0 * samples / kSamples,
                          left);
    expected[absl::StrCat("f", left)] = int64_t{samples} * 4'000'000;
  }
  EXPECT_EQ(Stacks(Read(text).profile), expected);
}

TEST(PerfReport, CountsTheRowsWhoseParentItGuessed) {
  // d fits beside b, under a, and beside a.
  const ReadResult reading =
      Read("- 90.00% 0.00% shop shop [.] main\n- main\n- 50.00% a\n+ 30.00% b\n+ 10.00% d\n");
  EXPECT_EQ(reading.diagnostics.Count(Code::kGuessedStructure), 1);
  EXPECT_EQ(Stacks(reading.profile)["[not shown];main;a;d;[not shown]"], 100000);
}

TEST(PerfReport, SaysWhereTheOrderCannotBeToldAndObeysAFlag) {
  const std::string text = "|--60.00%--x\n|          y\n --40.00%--z\n           y\n";
  EXPECT_THAT(Warnings(Read(text).diagnostics), testing::Contains("guessed-structure"));
  const ReadResult told =
      Read(text, {.format_options = {{{"graph-mode", "graph"}, {"graph-order", "caller"}}}});
  EXPECT_THAT(Warnings(told.diagnostics), testing::IsEmpty());
  EXPECT_EQ(Stacks(told.profile),
            (Weights{{"[not shown];x;y", 600000}, {"[not shown];z;y", 400000}}));
}

TEST(PerfReport, RefusesWhatWouldBeAWrongTree) {
  EXPECT_THAT(ErrorOf("\n  30.00%  shop  shop  [.] f\n|--80.00%--a\n --70.00%--b\n"),
              HasSubstr("in:2: read as -g"));
  EXPECT_THAT(ErrorOf("  30.00%  shop  shop  [.] f 20.00% shop shop [.] g\n"), HasSubstr("in:1: "));
  EXPECT_THAT(
      ErrorOf("# Baseline  Delta Abs  Shared Object  Symbol\n  3.00%  +1.00%  shop  [.] f\n"),
      HasSubstr("perf diff"));
}

TEST(PerfReport, PutsASkiddedSampleBelowTheEndOfItsChain) {
  // The samples of stub have chains that end in mix, and 10% of those of mix end in stub.
  const Weights expected = {{"main;mix", 700000},
                            {"main;stub;[not shown];mix", 100000},
                            {"main;mix;[not shown];stub", 200000}};
  EXPECT_EQ(QuietStacks(absl::StrCat(kMillionCycles, R"(
   100.00%     0.00%  t  t  [.] main
            ---main
               |--90.00%--mix
                --10.00%--stub
   100.00%    80.00%  t  t  [.] mix
            |--80.00%--main
            |          |--70.00%--mix
            |           --10.00%--stub
             --20.00%--mix
    30.00%    20.00%  t  t  [.] stub
            |--20.00%--main
            |          mix
             --10.00%--stub
)")),
            expected);
  EXPECT_EQ(QuietStacks(absl::StrCat(kMillionCycles, R"(
   100.00%     0.00%  t  t  [.] main
            ---main
   100.00%    80.00%  t  t  [.] mix
            |--90.00%--mix
            |          main
             --10.00%--stub
                       main
    30.00%    20.00%  t  t  [.] stub
            |--20.00%--mix
            |          main
             --10.00%--stub
                       main
)")),
            expected);
}

TEST(PerfReport, KeepsCalleeOrderDespiteSkid) {
  EXPECT_EQ(QuietStacks(R"(
   100.00%  t  t  [.] mix
            |--90.00%--mix
            |          loop
             --10.00%--stub
                       loop
)"),
            (Weights{{"loop;mix", 900000}, {"loop;stub;mix", 100000}}));
}

TEST(PerfReport, NamesARowWithoutATreeWhereOnlyOnePlaceIsPossible) {
  constexpr absl::string_view kOnePlace = R"(# Children  Self  Command  Shared Object  Symbol
   100.00%     0.00%  t  t  [.] main
            ---main
                --90.00%--work
    90.00%    90.00%  t  t  [.] work
            ---main
               work
    10.00%    10.00%  t  t  [.] malloc
)";
  EXPECT_EQ(QuietStacks(kOnePlace),
            (Weights{{"main;work", 900000}, {"main;[not shown];malloc", 100000}}));
  constexpr absl::string_view kTwoPlaces = R"(# Children  Self  Command  Shared Object  Symbol
   100.00%     0.00%  t  t  [.] main
            ---main
                --95.00%--work
    95.00%    90.00%  t  t  [.] work
             --90.00%--main
                       work
     5.00%     5.00%  t  t  [.] malloc
     5.00%     5.00%  t  t  [.] free
)";
  EXPECT_EQ(QuietStacks(kTwoPlaces), (Weights{{"main;work", 900000},
                                              {"main;work;[not shown]", 50000},
                                              {"main;[not shown]", 50000}}));
  EXPECT_THAT(MessagesOf(kTwoPlaces),
              HasSubstr("lacks 10.00% of self time, which --sample-type self"));
}

TEST(PerfReport, WarnsWhereTheResultContradictsAColumn) {
  EXPECT_THAT(
      MessagesOf(R"(
    60.00%    60.00%  t  t  [.] leaf
            ---main
               mid
               leaf
    20.00%     0.00%  t  t  [.] mid
            ---mid
               leaf
)"),
      HasSubstr(
          "sum-mismatch: the Children column gives 'mid' 20.00% of 'share', but it has 60.00%"));
  constexpr absl::string_view kTitles = "# Overhead  Samples  Period  Symbol\n";
  EXPECT_THAT(MessagesOf(absl::StrCat(kMillionCycles, kTitles,
                                      "30.00%  5  700000  [.] f\n70.00%  5  300000  [.] g\n")),
              testing::AllOf(HasSubstr("the Overhead column gives 'f' 30.00%"),
                             HasSubstr("the Samples line gives")));
  EXPECT_THAT(MessagesOf(absl::StrCat(kMillionCycles, kTitles, "100.00%  50000  1000003  [.] f\n")),
              HasSubstr("the Event count gives a total of 1000000"));
}

TEST(PerfReport, GivesAnEventWithNoSelfItsTotal) {
  const std::string text = absl::StrCat(
      kMillionCycles, " 9.00%  9.00%  t  t  [.] f\n\n# Samples: 5 of event 'offcpu-time'\n",
      "# Event count (approx.): 700\n 80.00%  0.00%  t  t  [.] main\n");
  EXPECT_EQ(QuietStacks(text, "offcpu-time"), (Weights{{"[not shown]", 700}}));
}

TEST(PerfReport, FindsAnEventCountThatStandsAloneOrWasWrapped) {
  for (const char* header :
       {"Event count (approx.): 2000",
        "Samples: 9K of event 'cycles', Event count (approx.): 2000\n\nNote the first row.\n",
        "Samples: 9K of event 'cycles', Event count (approx.):\n2000 lost: 0/0",
        "Samples: 9K of event 'cycles', 4000 Hz, Event\ncount (approx.): 2000",
        "# Samples: 9K of event 'cycles'\n# Event count\n(approx.): 2000"}) {
    EXPECT_EQ(QuietStacks(absl::StrCat(header, "\n  35.00%  t  t  [.] f\n")),
              (Weights{{"f", 700}, {"[not shown]", 1300}}))
        << header;
  }
}

TEST(PerfReport, WarnsOfAnEventCountAtTheEdgeOfTheWindow) {
  const std::string title =
      "Samples: 92K of event 'cpu/cycles/Pu', 4000 Hz, Event count (approx.): 123456789012";
  EXPECT_THAT(MessagesOf(title.substr(0, 80) + "\n  35.00%  t  t  [.] f\n"),
              HasSubstr("edge of the window"));
  EXPECT_THAT(MessagesOf(title + "\n  35.00%  t  t  [.] f\n"),
              testing::Not(HasSubstr("edge of the window")));
}

TEST(PerfReport, DoesNotAddTheRowsOfTwoRuns) {
  constexpr absl::string_view kFirst =
      "  40.00%  t  t  [.] f\n  20.00%  t  t  [.] g\n   9.00%  t  t  [.] h\n";
  for (const char* second :
       {"\nAnd with the patch\n\n   3.00%  t  t  [.] new\n   1.00%  t  t  [.] g\n",
        "after:\n   3.00%  t  t  [.] f\n", "\n  25.00%  t  t  [.] f\n"}) {
    const ReadResult result = Read(absl::StrCat(kFirst, second));
    EXPECT_EQ(result.sections.size(), 2) << second;
    EXPECT_EQ(Stacks(result.profile),
              (Weights{{"f", 400000}, {"g", 200000}, {"h", 90000}, {"[not shown]", 310000}}));
  }
  // A message from perf, and then a second function of the same name.
  EXPECT_EQ(Stacks(Read(absl::StrCat(kFirst, "no symbols found in /bin/t\n   3.00%  t  t  [.] f\n"))
                       .profile)["f"],
            430000);
}

TEST(PerfReport, RemovesTheMarksOfAPager) {
  const ReadResult result =
      Read(absl::StrCat(kMillionCycles, R"(# Overhead  Command  Symbol                >
# ........  .......  ......................>
    60.00%  shop     [.] pack              >
    30.00%  shop     [.] a::rather::long_na>
    10.00%  shop     [.] box<int>
)"));
  EXPECT_EQ(Stacks(result.profile),
            (Weights{{"pack", 600000}, {"a::rather::long_na", 300000}, {"box<int>", 100000}}));
  EXPECT_THAT(Warnings(result.diagnostics), ElementsAre("clipped-name"));
}

TEST(PerfReport, JoinsRowsThatWereWrapped) {
  for (const char* text :
       {"  60.00%  shop  libc.so.6\n[.] pack\n  40.00%  shop  [kernel.kallsyms]\n[k] ship\n",
        "  60.00%  shop  libc.so.6\n      [.] pack\n  40.00%  shop  shop  [.]\n  ship\n",
        "  60.00%  shop  libc.so.6  [.]\npack\n  40.00%  shop\n[kernel.kallsyms]  [k] ship\n",
        "# Overhead  Command  Shared\nObject  Symbol\n  60.00%  shop  libc.so.6\n[.] pack\n  "
        "40.00%  shop  shop  [.] ship\n",
        "   samples  pcnt\nfunction      DSO\n\n    60.00 60.0%\npack\n/bin/shop\n    40.00 40.0% "
        "ship\n[kernel.kallsyms]\n"}) {
    EXPECT_EQ(QuietStacks(text), (Weights{{"pack", 600000}, {"ship", 400000}})) << text;
  }
}

TEST(PerfReport, JoinsFramesThatWereWrapped) {
  EXPECT_EQ(QuietStacks(R"(
   100.00%  t  t  [.] pair<int,
long>::swap
            ---pair<int,
long>::swap
               |--60.00%--
sort
               |
main
                --40.00%--main
)"),
            (Weights{{"main;sort;pair<int, long>::swap", 600000},
                     {"main;pair<int, long>::swap", 400000}}));
}

TEST(PerfReport, PassesOverScrollBarsOnLinesOfTheirOwn) {
  EXPECT_EQ(QuietStacks("-  100.00%  t  t  [.]\npack\n     ▒\n   - pack\n         ▒\n        "
                        "60.00% main\n         ▒\n        40.00% start_thread\n"),
            (Weights{{"main;pack", 600000}, {"start_thread;pack", 400000}}));
}

TEST(PerfReport, KeepsTheCommandOfARowThatLostItsSymbol) {
  for (const char* titles : {"", "  Children      Self  Command  Shared Object\n",
                             "  Children      Self  Command  Shared Object  Symbol\n"}) {
    const Profile profile =
        Read(absl::StrCat(titles,
                          "-   30.00%     0.00%  shop     [kernel]\n   - 30.00% entry\n      + "
                          "20.00% pack\n      + 10.00% ship\n"))
            .profile;
    EXPECT_EQ(ByLabel(profile, kCommLabel)["shop"], 300000) << titles;
    EXPECT_THAT(Stacks(profile), testing::Contains(testing::Pair(
                                     testing::EndsWith("entry;pack;[not shown]"), 200000)));
  }
}

TEST(PerfReport, NamesARowThatWasCutInsideItsLevel) {
  for (const char* end : {"[", "[k", "[k]"}) {
    const std::string text = absl::StrCat("-   30.00%     0.00%  shop  [kernel]  ", end,
                                          "\n   - entry\n      + 30.00% pack\n");
    EXPECT_EQ(Stacks(Read(text).profile)["[not shown];entry;pack;[not shown]"], 300000) << end;
  }
}

TEST(PerfReport, FindsTheSymbolUnderTitlesThatWereCut) {
  for (const char* end : {"", "  Sym"})
    EXPECT_EQ(QuietStacks(absl::StrCat("# Overhead  Shared Object", end,
                                       "\n  100.00%  libc.so.6  [.] pack\n")),
              (Weights{{"pack", 1000000}}));
}

TEST(PerfReport, WarnsOfALastRowThatWasCut) {
  EXPECT_THAT(Warnings(Read("  55.00%  t  t  [.] f\n  45.00%  t  libc.s").diagnostics),
              ElementsAre("damaged-record"));
}

TEST(PerfReport, ReadsSymbolsWithoutTheirLevel) {
  EXPECT_EQ(
      QuietStacks(
          "Overhead  Command  Symbol\n  70.00%  shop     operator new\n          ---operator new\n "
          "            main\n"
          "  30.00%  shop     main\n          ---main\n\n20.00% of this is noise, I think.\n"),
      (Weights{{"main;operator new", 700000}, {"main", 300000}}));
}

TEST(PerfReport, ReadsTheFirstPerfTop) {
  EXPECT_EQ(
      QuietStacks("   PerfTop:  900 irqs/sec  kernel:99.0% [100000 cycles],  (all, 2 CPUs)\n\n"
                  "      samples    pcnt         RIP          kernel function\n"
                  "       300.00 - 75.0% - ffffffff80200000 : pack\n       100.00 - 25.0% - "
                  "ffffffff80200100 : ship\n"),
      (Weights{{"pack", 750000}, {"ship", 250000}}));
}

TEST(PerfReport, ReadsTheRowsOfAPerfTopWhoseTreesAreStale) {
  const ReadResult result = Read(
      "  60.00%  [kernel]  [k] spin\n          --- spin\n             |--130.00%-- lock\n          "
      "    --9000000.00%-- [...]\n");
  EXPECT_EQ(Stacks(result.profile), (Weights{{"spin", 600000}, {"[not shown]", 400000}}));
  EXPECT_THAT(Warnings(result.diagnostics), testing::Contains("damaged-record"));
}

TEST(PerfReport, GuessesCalleeOrderForAFractalTreeWithoutItsFirstLine) {
  const ReadResult result = Read(
      "  10.00%  t  t  [k] wait\n          |--80.00%-- lock\n          |          evict\n          "
      " --20.00%-- trylock\n");
  EXPECT_EQ(Stacks(result.profile)["evict;lock;wait"], 80000);
  EXPECT_THAT(Warnings(result.diagnostics), ElementsAre("guessed-structure"));
}

TEST(PerfReport, GivesNoSelfTimeToTheAncestorsOfTheLineWhereAPasteEnds) {
  Weights stacks = Stacks(Read("-   80.00%     0.00%  t  t  [.] main\n   - main\n      - 70.00% "
                               "serve\n         - 30.00% parse\n")
                              .profile);
  EXPECT_EQ(stacks["[not shown];main;serve;[not shown]"], 400000);
}

TEST(PerfReport, DoesNotMultiplyLatencyByTheEventCount) {
  const Profile profile =
      Read(absl::StrCat(kMillionCycles, "#  Latency  Symbol\n  100.00%  [.] f\n")).profile;
  EXPECT_THAT(Types(profile), ElementsAre("share/ppm"));
}

TEST(PerfReport, DropsOffsetsAndBranchCountsFromNames) {
  EXPECT_EQ(QuietStacks("# Overhead  Symbol Offset\n  60.00%  [.] f+0x2b\n  40.00%  [.] f+0x31\n"),
            (Weights{{"f", 1000000}}));
  EXPECT_EQ(QuietStacks("  100.00%  t  t  [.] f\n           ---f t.c:3 (cycles:4)\n              "
                        "main t.c:9 (calltrace)\n"),
            (Weights{{"main;f", 1000000}}));
}

TEST(PerfReport, ReadsTheHierarchiesOfNewerPerf) {
  EXPECT_EQ(QuietStacks(R"(#       Overhead  Command / Symbol / IPC   [IPC Coverage]
    99.00%        shop
       99.00%        [.] pack
          99.00%        -      -
     1.00%        cron
                     no entry >= 1.00%
)"),
            (Weights{{"pack", 990000}, {"[not shown]", 10000}}));
  EXPECT_EQ(QuietStacks(R"(#       Children  Overhead  Command / Symbol
     0.00%   100.00%        shop
      100.00%   100.00%        [.] pack
            ---main
               pack
        0.00%     0.00%        [.] main
             --99.00%--main
                       pack
)"),
            (Weights{{"pack", 1000000}}));
}

TEST(PerfReport, TheBarsOfAPagesFooterAreNoPartOfTheTree) {
  EXPECT_EQ(QuietStacks("100.00%  shop  shop  [.] pack\n|\n---pack\nmain\n\n#\nAlso on this "
                        "page:\nHome\n|\nSearch\n|\nHelp\n"),
            (Weights{{"main;pack", 1000000}}));
}

TEST(PerfReport, IsNotFoundInSpreadsheetsOrProse) {
  for (const char* text : {"Period,CPU\n5,3\n6,2\n", "Samples,function\n5,sin\n",
                           "Overhead  Item\n  20.00%  Rent\n", "50% of [k] entries are stale\n"})
    EXPECT_THAT(ErrorOf(text), HasSubstr("no profile found")) << text;
}

}  // namespace
}  // namespace profconv::test
