#include "converters/common/lines/wrapped_lines.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

using testing::ElementsAre;

// Records start with "*", and are whole once they end with ";". A cut one gets "~" at its end.
std::vector<std::string> UnwrappedRecords(absl::string_view text) {
  Input input(MemorySource(text));
  LineReader lines(input);
  Unwrapper unwrapper([](absl::string_view line) { return line[0] == '*'; });
  const auto is_whole = [](absl::string_view line) { return absl::EndsWith(line, ";"); };
  std::vector<std::string> records;
  while (lines.Peek() != nullptr) {
    UnwrappedLine line = unwrapper.Current(lines);
    if (!is_whole(line.text)) unwrapper.Complete(lines, line, is_whole);
    records.push_back(std::string(line.text) + (line.cut ? "~" : ""));
    lines.Advance(line.count);
  }
  return records;
}

TEST(Unwrapper, JoinsOnlyWhatMakesARecordWhole) {
  EXPECT_THAT(UnwrappedRecords("* a\nb\nc;\nprose;\n* cut\n* d;\n* e\nmore prose\n"),
              ElementsAre("* a b c;", "prose;", "* cut", "* d;", "* e", "more prose"));
}

TEST(Unwrapper, JoinsWordsThatATerminalBrokeIfItsWidthRepeats) {
  const std::string full = "*   " + std::string(96, 'x');
  EXPECT_THAT(UnwrappedRecords(full + "\ny;\n" + full + "\nz;\n"),
              ElementsAre(full + "y;", full + "z;"));
  EXPECT_THAT(UnwrappedRecords(full + "\ny;\n"), ElementsAre(full + " y;"));
}

TEST(Unwrapper, RemovesAPagersMarkOnlyWithEvidence) {
  const std::string cut = "* " + std::string(48, 'x');
  const std::string padded = "* a" + std::string(47, ' ');
  EXPECT_THAT(UnwrappedRecords(cut + ">\n" + padded + ">\n* b<c>\n"),
              ElementsAre(cut + "~", "* a", "* b<c>"));
  EXPECT_THAT(UnwrappedRecords(cut + ">\n"), ElementsAre(cut + ">"));
}

}  // namespace
}  // namespace profconv::test
