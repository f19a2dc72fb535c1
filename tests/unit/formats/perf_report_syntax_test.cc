// The stage syntax/ of perf report: what one line says.

#include "converters/formats/perf_report/syntax/columns.h"
#include "converters/formats/perf_report/syntax/header.h"
#include "converters/formats/perf_report/syntax/row.h"
#include "converters/formats/perf_report/syntax/tree_line.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using perf_report::Role;
using perf_report::TreeLine;
using testing::ElementsAre;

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

TEST(ReportHeader, TakesLatencyForTheSharesOnlyWithoutOverhead) {
  const auto alone = HeaderOf({"# Latency  Latency  Symbol"});
  EXPECT_THAT(RolesOf(alone), ElementsAre(Role::kChildren, Role::kSelf, Role::kSymbol));
  EXPECT_TRUE(alone.wall_clock);
  const auto both = HeaderOf({"# Children  Latency  Self  Latency  Symbol"});
  EXPECT_THAT(RolesOf(both), ElementsAre(Role::kChildren, Role::kOtherNumber, Role::kSelf,
                                         Role::kOtherNumber, Role::kSymbol));
  EXPECT_FALSE(both.wall_clock);
}

TEST(ReportHeader, KnowsTheTitlesOfNewerSortKeys) {
  EXPECT_THAT(RolesOf(HeaderOf({"# Overhead Weight1 DSO size Data Type Offset Code Symbol"})),
              ElementsAre(Role::kSelf, Role::kOtherNumber, Role::kOtherKey, Role::kOtherKey,
                          Role::kOtherSymbol));
}

TEST(ReportRow, KeepsItsSymbolWhenLaterColumnsAreCutOff) {
  const auto header = HeaderOf({"# Overhead  Command  Symbol  IPC   [IPC Coverage]"});
  const auto row = ParseRow("4.00%  shop  [.] pack", header);
  ASSERT_TRUE(row.has_value());
  EXPECT_THAT(row->cells, ElementsAre("", "shop", "[.] pack", "", ""));
  EXPECT_FALSE(HasAllKeys(*row, header));
}

}  // namespace
}  // namespace profconv::test
