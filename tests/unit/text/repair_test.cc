#include "converters/text/line_reader.h"
#include "converters/text/repair/stages.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

std::string After(bool (*stage)(std::string&), std::string line) {
  const std::string before = line;
  const bool changed = stage(line);
  EXPECT_EQ(changed, line != before) << before;
  return line;
}

std::vector<std::pair<int64_t, std::string>> NumberedLines(absl::string_view text) {
  Input input(MemorySource(text));
  std::vector<std::pair<int64_t, std::string>> found;
  for (LineReader lines(input); lines.Peek() != nullptr; lines.Advance())
    found.emplace_back(lines.Peek()->number, lines.Text());
  return found;
}

TEST(Repair, RemovesColours) {
  EXPECT_EQ(After(repair::RemoveColour, "\x1b[1;31m 17.72%\x1b(B\x1b[m main\x1b[K"),
            " 17.72% main");
  EXPECT_EQ(After(repair::RemoveColour, "a[31m"), "a[31m");
}

TEST(Repair, RestoresSpacesButNotInsideCharacters) {
  EXPECT_EQ(After(repair::RestoreSpaces, "\xc2\xa0 \xa0|"), "   |");
  EXPECT_EQ(After(repair::RestoreSpaces, "voilà"), "voilà");
}

TEST(Repair, TellsMarkupFromTemplates) {
  EXPECT_THAT(NumberedLines("<span class=\"k\">f&lt;int&gt;</span>&#x27;"),
              ElementsAre(Pair(1, "f<int>'")));
  for (const char* name : {"std::span<code>", "f<a, b>(T&, U&&)", "x&y;z", "<div id=menu>"})
    EXPECT_THAT(NumberedLines(name), ElementsAre(Pair(1, name)));
}

TEST(Repair, TellsALogsPrefixFromPerfsOwnTimes) {
  for (const absl::string_view prefix :
       {"2026-03-04T10:11:12.1234567Z ", "[10:11:12] ", "[   12.345678] ", "#7 1.234 ",
        "build\tRun perf\t2026-03-04T10:11:12.1Z "})
    EXPECT_EQ(repair::LogPrefixLength(std::string(prefix) + "  5.00% f"), prefix.size()) << prefix;
  for (const char* line :
       {"shop 12 [001] 315.415222: cycles:", "[unknown];f 3", "1.000123456,12,,cycles"})
    EXPECT_EQ(repair::LogPrefixLength(line), 0U) << line;
}

TEST(Repair, TellsQuotedPrintableFromATracepoint) {
  EXPECT_THAT(NumberedLines("   |=20"), ElementsAre(Pair(1, "   |")));
  EXPECT_THAT(NumberedLines("+ 3.00% f =E2=96=92"), ElementsAre(Pair(1, "+ 3.00% f ▒")));
  for (const char* line : {"sched_switch: prio=20", "5.00% query(id)=2024", "5.00% check n>=20"})
    EXPECT_THAT(NumberedLines(line), ElementsAre(Pair(1, line)));
}

TEST(Repair, KeepsTheNumbersOfLinesThatItJoins) {
  const std::string start(74, 'x');
  EXPECT_THAT(NumberedLines("a\n" + start + "=\ny=3D1\nb\n"),
              ElementsAre(Pair(1, "a"), Pair(2, start + "y=1"), Pair(4, "b")));
}

TEST(Repair, ASetterAtTheEndOfALongRowIsNoSoftLineBreak) {
  const std::string row = "    60.00%  ruby  [.] " + std::string(47, 'A') + "#total=";
  EXPECT_THAT(NumberedLines(row + "\n    40.00%  ruby  [.] run\n"),
              ElementsAre(Pair(1, row), Pair(2, "    40.00%  ruby  [.] run")));
  EXPECT_THAT(NumberedLines(row + "\n  x\n  |=20\n"),
              ElementsAre(Pair(1, row.substr(0, 75) + "  x"), Pair(3, "  |")));
}

TEST(Repair, SplitsAFlattenedQuotationButNotItsNames) {
  EXPECT_THAT(NumberedLines("Hi\n> v<p<int> >::at > operator>> > a->b > end\n"),
              ElementsAre(Pair(1, "Hi"), Pair(2, "v<p<int> >::at"), Pair(2, "operator>>"),
                          Pair(2, "a->b"), Pair(2, "end")));
}

TEST(Repair, TakesNoWrappedTemplateForAQuotation) {
  EXPECT_THAT(NumberedLines("5.00% v<p<int>\n>::at\n"),
              ElementsAre(Pair(1, "5.00% v<p<int>"), Pair(2, ">::at")));
}

TEST(Repair, UndoesLayersOfDamage) {
  EXPECT_THAT(NumberedLines("[10:11:12] &gt; \x1b[32m  f&amp;\x1b[m \r\n"),
              ElementsAre(Pair(1, "  f&")));
}

TEST(Repair, LeavesInertNamesAlone) {
  for (const char* name : {"a<br>b", "</pre>", "a&lt;b", "``` x", "a\xc2\xa0z", "\x1b[2J", "a\nb"})
    EXPECT_FALSE(NeedsRepair(EscapeForText(name))) << name;
  EXPECT_EQ(EscapeForText("f<a>(T&) 函数"), "f<a>(T&) 函数");
}

}  // namespace
}  // namespace profconv::test
