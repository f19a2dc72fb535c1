// The stages of the reader on their own, and what it does with text that is cut or cannot be read.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/formats/perf_report/syntax/header.h"
#include "converters/formats/perf_report/syntax/row.h"
#include "converters/formats/perf_report/syntax/tree_line.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using perf_report::Role;
using perf_report::TreeLine;
using testing::ElementsAre;
using testing::HasSubstr;

perf_report::Header HeaderOf(std::initializer_list<absl::string_view> lines) {
  perf_report::Header header;
  for (const absl::string_view line : lines) EXPECT_TRUE(ParseHeaderLine(line, header)) << line;
  return header;
}

std::vector<Role> RolesOf(const perf_report::Header& header) {
  std::vector<Role> roles;
  for (const perf_report::Column& column : header.columns) roles.push_back(column.role);
  return roles;
}

TEST(ReportHeader, HasCountsAndTheEventsOfAGroup) {
  const auto header = HeaderOf({"# Total Lost Samples: 3",
                                "# Samples: 48K of events 'anon group { cycles, cpu/a=1,b=2/ }'",
                                "# Event count (approx.): 5500"});
  EXPECT_THAT(header.events, ElementsAre("cycles", "cpu/a=1,b=2/"));
  EXPECT_EQ(std::tuple(header.samples, header.event_count, header.lost),
            std::tuple(48000, 5500, 3));
}

TEST(ReportHeader, FindsTitlesOfSeveralWordsWithoutPadding) {
  EXPECT_THAT(
      RolesOf(HeaderOf({"# Children Self Pid:Command Shared Object Symbol"})),
      ElementsAre(Role::kChildren, Role::kSelf, Role::kThread, Role::kBinary, Role::kSymbol));
  EXPECT_FALSE(perf_report::IsTitles("Overhead is what worries me"));
}

TEST(ReportRow, GivesSpareWordsToTheCommand) {
  const auto row = ParseRow("- 41,84% my worker libc.so.6 [.] operator new",
                            HeaderOf({"# Overhead  Command  Shared Object  Symbol"}));
  ASSERT_TRUE(row.has_value());
  EXPECT_DOUBLE_EQ(row->figures[0].self, 41.84);
  EXPECT_THAT(row->cells, ElementsAre("", "my worker", "libc.so.6", "[.] operator new"));
}

TEST(ReportRow, KeepsTheWordsOfABinaryTogether) {
  const auto header = HeaderOf({"# Overhead  Command  Shared Object  Symbol"});
  EXPECT_THAT(ParseRow("4.00% C2 Thread [JIT] tid 12 [.] f", header)->cells,
              ElementsAre("", "C2 Thread", "[JIT] tid 12", "[.] f"));
  EXPECT_THAT(ParseRow("4.00% shop libz.so (deleted) [.] f", header)->cells,
              ElementsAre("", "shop", "libz.so (deleted)", "[.] f"));
}

TEST(ReportRow, MayHaveBeenThroughASpreadsheet) {
  const auto row =
      ParseRow(R"("41.84%","my worker","[.] main",,)", HeaderOf({"# Overhead,Command,Symbol"}));
  ASSERT_TRUE(row.has_value());
  EXPECT_THAT(row->cells, ElementsAre("", "my worker", "[.] main"));
}

TEST(ReportRow, ShowsItsColumnsByItsShape) {
  perf_report::Header header;
  ASSERT_TRUE(InferColumns("  9.10%  2.00%  41  shop  [kernel.kallsyms]  [k] read_zero", header));
  EXPECT_THAT(RolesOf(header), ElementsAre(Role::kChildren, Role::kSelf, Role::kSamples,
                                           Role::kComm, Role::kBinary, Role::kSymbol));
  EXPECT_FALSE(InferColumns("50% of the tests fail [1]", header));
}

TEST(ReportTreeLine, CountsTheBarsBeforeItsOwn) {
  const TreeLine branch = perf_report::ParseGraphLine("| | |--9.26%-- operator--");
  EXPECT_EQ(std::tuple(branch.kind, branch.bars, branch.last, branch.name),
            std::tuple(TreeLine::kBranch, 2U, false, "operator--"));
  EXPECT_TRUE(perf_report::ParseGraphLine("   |      --47--a").last);
  EXPECT_EQ(perf_report::ParseGraphLine("   |      |").kind, TreeLine::kSpacer);
}

TEST(ReportTreeLine, TellsNamesWithBlanksFromProse) {
  for (const char* name : {"byte[] java.lang.String.encode(int, char)", "StubRoutines (1)",
                           "operator new", "JS:~load node:fs:12:3"})
    EXPECT_TRUE(perf_report::IsFrameLike(name)) << name;
  for (const char* prose : {"this one is hot", "see above (twice)", "operator error I think"})
    EXPECT_FALSE(perf_report::IsFrameLike(prose)) << prose;
}

TEST(ReportTreeLine, LosesItsScrollBar) {
  bool clipped = false;
  EXPECT_EQ(perf_report::WithoutScrollBar("+ 3.00% work    ▒", clipped), "+ 3.00% work");
  EXPECT_FALSE(clipped);
  EXPECT_EQ(perf_report::WithoutScrollBar("+ 3.00% std::vec◆", clipped), "+ 3.00% std::vec");
  EXPECT_TRUE(clipped);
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
    absl::StrAppendFormat(&text, "  9.80%%  t  t  [.] f%d\n|\n---f%d\nloop\n\n", i, i);
  Weights stacks = Stacks(Read(text + "  2.00%  t  t  [.] memmove\n|\n---memmove\n").profile);
  EXPECT_EQ(stacks["loop;f0"], 98000);
  EXPECT_EQ(stacks["[not shown];memmove"], 20000);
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

}  // namespace
}  // namespace profconv::test
