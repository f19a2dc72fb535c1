// The stages table/, infer/ and stacks/ of perf report, each on its own. Where a test has two
// inputs, they lie on either side of the threshold that its comment names.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/formats/perf_report/infer/rounded_rows.h"
#include "converters/formats/perf_report/infer/weights.h"
#include "converters/formats/perf_report/stacks/stacks.h"
#include "converters/formats/perf_report/table/table_parser.h"
#include "tests/support/convert.h"

namespace profconv::perf_report {
namespace {

using test::Weights;
using testing::DoubleNear;
using testing::ElementsAre;

PrintedTable ParsedTable(absl::string_view text) {
  Diagnostics diagnostics;
  const OptionValues options;
  Claims claims;
  MemoryBudget memory;
  const ReadContext context{.options = options,
                            .diagnostics = diagnostics,
                            .claims = claims,
                            .memory = memory,
                            .host = Host::Empty()};
  Input input(MemorySource(text));
  LineReader lines(input);
  TableParser parser({}, 1, context);
  EXPECT_TRUE(parser.Read(lines, {}).ok());
  EXPECT_EQ(lines.Peek(), nullptr) << lines.Text();
  return parser.Finish().value();
}

// Each node as "parent>name", with "+" if it hides children.
std::vector<std::string> EdgesOf(const Names& names, const Tree& tree) {
  std::vector<std::string> edges;
  for (size_t i = 1; i < tree.size(); ++i)
    edges.push_back(absl::StrCat(names[tree[tree[i].parent].name].text, ">",
                                 names[tree[i].name].text, tree[i].folded ? "+" : ""));
  return edges;
}

std::vector<std::string> ParsedEdges(absl::string_view text) {
  const PrintedTable table = ParsedTable(text);
  return EdgesOf(table.names, table.entries[0].tree);
}

TEST(ReportTableStage, NestsEachLayout) {
  const auto edges = ElementsAre(">f", "f>a", "a>b", "f>c");
  EXPECT_THAT(ParsedEdges("  9.00%  t  t  [.] f\n         ---f\n            |--5.00%--a\n          "
                          "  |          b\n             --4.00%--c\n"),
              edges);
  EXPECT_THAT(ParsedEdges("9.00% t t [.] f\n---f\n|--5.00%--a\n| b\n--4.00%--c\n"), edges);
  EXPECT_THAT(
      ParsedEdges(
          "-  9.00%  t  t  [.] f\n   - f\n      - 5.00% a\n           b\n        4.00% c\n"),
      edges);
  EXPECT_THAT(ParsedEdges("  9.00%  t  t  [.] f\n5.00% f;a\n4.00% f;c\n"),
              ElementsAre(">f", "f>a", ">f", "f>c"));
  EXPECT_THAT(ParsedEdges("  9.00%  t  t  [.] f\n        9.00%\n            f\n            a\n"),
              ElementsAre(">f", "f>a"));
}

TEST(ReportTableStage, KeepsValuesAsPrintedAndKeysAsLabels) {
  const PrintedTable table = ParsedTable(
      "# Overhead  Pid:Command  Shared Object  Symbol\n  9.00%  12:shop  vmlinux  [k] f\n          "
      "--47--f\n");
  EXPECT_EQ(table.entries[0].tree[1].value, 47);
  EXPECT_FALSE(table.percent_values);
  EXPECT_TRUE(table.entries[0].keys.kernel);
  EXPECT_THAT(table.entries[0].keys.labels,
              ElementsAre(std::pair("comm", "shop"), std::pair("tid", "12")));
}

TEST(ReportTableStage, NotesASiblingThatWasPromisedButNotPasted) {
  EXPECT_THAT(ParsedEdges("  9.00%  t  t  [.] f\n         ---f\n            |--5.00%--a\n"),
              ElementsAre(">f+", "f>a"));
}

Style StyleOf(absl::string_view text) {
  Diagnostics diagnostics;
  return InferStyle(ParsedTable(text), {}, diagnostics);
}

TEST(ReportInferStage, AllowsTheSiblingsOfAFractalTreeToFallShort) {  // kFractalSlack
  const auto with = [](const char* share) {
    return StyleOf(absl::StrCat("99.00% t t [.] f\n---f\n|--60.00%--a\n| --100.00%--x\n--", share,
                                "%--b\n"))
        .fractal;
  };
  EXPECT_TRUE(with("38.00"));
  EXPECT_FALSE(with("35.00"));
}

TEST(ReportInferStage, TakesASoleRootWithMuchSelfForCalleeOrder) {  // kUnprunableSelf
  EXPECT_FALSE(StyleOf("50.00% 1.50% t t [.] f\n---f\ng\n").caller_first);
  EXPECT_TRUE(StyleOf("50.00% 0.60% t t [.] f\n---f\ng\n").caller_first);
}

TEST(ReportInferStage, TakesAHeavyRowWithOneFrameForCalleeOrder) {  // kUnprunableChildren
  EXPECT_FALSE(StyleOf("7.00% 0.00% t t [.] f\n---f\n").caller_first);
  EXPECT_TRUE(StyleOf("3.00% 0.00% t t [.] f\n---f\n").caller_first);
}

TEST(ReportInferStage, DoesNotTakeLightCallersForLeaves) {  // kLightestLeaf
  const auto with = [](const char* shares) {
    return StyleOf(absl::StrCat("9.00% 9.00% t t [.] f\n---g\nf\n", shares, " t t [.] a\n---a\nf\n",
                                shares, " t t [.] b\n---b\nf\n"))
        .caller_first;
  };
  EXPECT_TRUE(with("0.01% 0.00%"));
  EXPECT_TRUE(with("0.04% 0.04%"));
  EXPECT_FALSE(with("0.06% 0.06%"));
}

// The result refers to `printed`.
WeightedTable Weighted(const PrintedTable& printed, const Style& style) {
  Diagnostics diagnostics;
  return Weigh(printed, style, ScaleOf(printed, style, 0), 0, diagnostics).value();
}

TEST(ReportInferStage, MultipliesTheSharesOfAFractalTree) {
  const PrintedTable printed = ParsedTable("50.00% t t [.] f\n---f\n|--60.00%--a\n--40.00%--b\n");
  EXPECT_DOUBLE_EQ(Weighted(printed, {.fractal = true}).entries[0].tree[2].value, 300000);
}

TEST(ReportInferStage, TellsPeriodsFromCountsByTheirSize) {  // kLeastShareOfPeriods
  const auto with = [](int value) {
    const PrintedTable printed = ParsedTable(
        absl::StrCat("# Event count (approx.): 1000\n100.00% t t [.] f\n--", value, "--f\n"));
    return Weighted(printed, {}).branches;
  };
  EXPECT_EQ(with(600), BranchValues::kPeriods);
  EXPECT_EQ(with(400), BranchValues::kCounts);
}

TEST(ReportInferStage, RestoresAnOmittedFirstFrame) {  // kLeafChildrenRatio, kMostlyCalleesRatio
  const auto root_with = [](const char* self) {
    const PrintedTable printed = ParsedTable(absl::StrCat("50.00% ", self, "% [.] f\n---g\nh\n"));
    const WeightedTable table = Weighted(printed, {.caller_first = true, .first_omitted = true});
    return table.names[table.entries[0].tree[1].name].text;
  };
  EXPECT_EQ(root_with("49.70"), "[not shown]");
  EXPECT_EQ(root_with("49.00"), "g");
  EXPECT_EQ(root_with("26.00"), "g");
  EXPECT_EQ(root_with("24.00"), "f");
}

TEST(ReportInferStage, KnowsFromALightBranchThatNothingWasPruned) {  // kSmallestPercent
  const auto with = [](const char* share) {
    const PrintedTable printed =
        ParsedTable(absl::StrCat("50.00% t t [.] f\n---f\n--", share, "%--a\n"));
    return Weighted(printed, {}).pruned;
  };
  EXPECT_FALSE(with("0.01"));
  EXPECT_FALSE(with("0.014"));
  EXPECT_TRUE(with("0.02"));
}

TEST(ReportInferStage, DoesNotTakeOneSampleOfFewForProofOfThat) {  // kDefaultThreshold
  const auto with = [](int samples) {
    const double one = 100.0 / samples;
    const PrintedTable printed = ParsedTable(absl::StrFormat(
        "# Samples: %d of event 'cpu-clock'\n# Event count (approx.): %d000\n%.2f%% t t [.] "
        "f\n---f\n|--%.2f%%--a\n|--%.2f%%--b\n|--%.2f%%--c\n--%.2f%%--d\n",
        samples, samples, 10 * one, 4 * one, 3 * one, 2 * one, one));
    return Weighted(printed, {}).pruned;
  };
  EXPECT_FALSE(with(250));
  EXPECT_TRUE(with(160));
}

std::string WithSmallRows(absl::string_view start, const char* share, int rows) {
  std::string text(start);
  for (int row = 0; row < rows; ++row) absl::StrAppend(&text, share, "% t t [.] f", row, "\n");
  return text;
}

TEST(ReportInferStage, LetsSmallRowsShareWhatTheTotalLeaves) {
  const std::vector<double> over =
      UnroundedSelf(ParsedTable(WithSmallRows("94.00% t t [.] big\n", "0.01", 1000)), 0);
  EXPECT_EQ(over[0], 94);
  EXPECT_THAT(over[1], DoubleNear(0.006, 1e-9));
  EXPECT_THAT(UnroundedSelf(ParsedTable(WithSmallRows("96.00% t t [.] big\n", "0.00", 1000)), 0)[1],
              DoubleNear(0.004, 1e-9));
}

TEST(ReportInferStage, DoesNotStretchTheRowsOfAnExcerpt) {
  // Rows of one sample would print as 0.00%, so the table goes on.
  constexpr absl::string_view kHeader = "# Samples: 900K of event 'cycles'\n";
  EXPECT_THAT(UnroundedSelf(ParsedTable(WithSmallRows(absl::StrCat(kHeader, "49.70% t t [.] big\n"),
                                                      "0.50", 100)),
                            0)[1],
              DoubleNear(0.5, 1e-9));
  // No rounding explains half of the total, so each row gets its one sample.
  EXPECT_THAT(
      UnroundedSelf(ParsedTable(WithSmallRows(
                        "# Samples: 25000 of event 'cycles'\n50.00% t t [.] big\n", "0.00", 100)),
                    0)[1],
      DoubleNear(0.004, 1e-9));
}

// Solves a table with Children, in parts per million.
Weights Solved(absl::string_view text, const Style& style = {.caller_first = true}) {
  const PrintedTable printed =
      ParsedTable(absl::StrCat("# Children  Self  Command  Symbol\n", text));
  const WeightedTable table = Weighted(printed, style);
  ProfileBuilder builder;
  StackSink sink(table.names, builder);
  const SolverInput input{table, sink, builder.AddSampleType("share", "ppm")};
  (style.caller_first ? AddCallerFirstStacks : AddCalleeFirstStacks)(input);
  return test::Stacks(std::move(builder).Finish().value());
}

TEST(ReportStacksStage, SolvesTheExampleOfTheManual) {
  EXPECT_EQ(Solved(R"(
   100.00%     0.00%  shop  [.] main
            ---main
               |--70.00%--pack
               |           --45.00%--copy
                --28.00%--copy
    73.00%    73.00%  shop  [.] copy
            ---main
               |--45.00%--pack
               |          copy
                --28.00%--copy
    70.00%    25.00%  shop  [.] pack
            |--45.00%--pack
            |          copy
             --25.00%--main
                       pack
     2.00%     2.00%  shop  [.] malloc
)"),
            (Weights{{"main;pack;copy", 450000},
                     {"main;copy", 280000},
                     {"main;pack", 250000},
                     {"main;[not shown];malloc", 20000}}));
}

TEST(ReportStacksStage, UnroundsTheOwnChainsOfSmallRows) {
  // Half of the own chains of big are pruned, so the call tree is pieced together.
  std::string text =
      "97.00% 0.00% t [.] main\n---main\n--94.00%--big\n94.00% 94.00% t [.] "
      "big\n--47.00%--main\nbig\n";
  for (int row = 0; row < 1000; ++row)
    absl::StrAppend(&text, "0.01% 0.01% t [.] f", row, "\n--0.01%--start\nf", row, "\n");
  EXPECT_EQ(Solved(text)["start;f0"], 60);
}

TEST(ReportStacksStage, SubtractsLongerPathsInCalleeOrder) {
  EXPECT_EQ(Solved("100.00% 40.00% t [.] main\n---main\n60.00% 60.00% t [.] f\n---f\nmain\n", {}),
            (Weights{{"main", 400000}, {"main;f", 600000}}));
}

TEST(ReportStacksStage, GivesNoFunctionMoreThanItsChildrenInCalleeOrder) {
  // The callers of f are pruned in the tree of g, so the paths do not show that they overlap.
  Weights stacks = Solved("30.00% 0.00% t [.] f\n---f\nmain\n20.00% 20.00% t [.] g\n---g\nf\n", {});
  EXPECT_EQ(stacks["[not shown];f;g"], 200000);
  EXPECT_EQ(stacks["main;f;[not shown]"], 100000);
}

TEST(ReportStacksStage, TakesLightWeightForSelfTimeOnlyInANearLeaf) {  // kMostlySelf
  // The own chains of f do not show main;f, and 0.8% of its Self is not placed.
  const auto with = [](const char* children, const char* callees) {
    return Solved(absl::StrCat("100.00% 0.00% t [.] main\n---main\n|--50.00%--a\n--0.80%--f\n",
                               children, "% 10.80% t [.] f\n|--10.00%--main\n| a\n| f\n--", callees,
                               "%--f\ng\n"))["main;f"];
  };
  EXPECT_EQ(with("11.50", "0.70"), 8000);
  EXPECT_EQ(with("12.50", "1.70"), 0);
}

TEST(ReportStacksStage, TakesHeavyWeightForSelfTimeInAnyFunction) {  // kPrunedShare
  EXPECT_EQ(Solved("100.00% 0.00% t [.] main\n---main\n|--50.00%--a\n--1.20%--f\n20.00% 11.20% t "
                   "[.] f\n|--10.00%--main\n| a\n| f\n--8.80%--f\ng\n")["main;f"],
            12000);
}

TEST(ReportStacksStage, MakesNoStackOfWhatRoundingLeaves) {  // Tolerance::of_remainder*()
  const auto with = [](const char* share) {
    return Solved(
               absl::StrCat("50.00% 0.00% t [.] f\n---f\n|--30.00%--main\n--", share, "%--clone\n"),
               {})
        .size();
  };
  EXPECT_EQ(with("19.988"), 2);
  EXPECT_EQ(with("19.98"), 3);
}

TEST(ReportStacksStage, HidesNoWeightThatRoundingExplains) {  // Tolerance::of_difference()
  const auto with = [](const char* share) {
    return Solved(absl::StrCat("50.00% 0.00% t [.] main\n---main\n--", share, "%--f\n"))
        .count("main;[not shown]");
  };
  EXPECT_EQ(with("49.992"), 0);
  EXPECT_EQ(with("49.988"), 1);
}

TEST(ReportStacksStage, TrustsTheOwnChainsOfANearlyWholeUnprunedReport) {  // kNegligibleShare
  const auto with = [](const char* self) {
    return Solved(absl::StrCat("100.00% 0.00% t [.] main\n---main\n|--", self, "%--f\n--0.01%--g\n",
                               self, "% ", self, "% t [.] f\n---main\nf\n"))
        .count("main;[not shown]");
  };
  EXPECT_EQ(with("99.20"), 0);
  EXPECT_EQ(with("98.50"), 1);
}

}  // namespace
}  // namespace profconv::perf_report
