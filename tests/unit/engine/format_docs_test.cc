// Keeps docs/formats.md in step with what the formats declare. With PROFCONV_UPDATE_DOCS=1 in the
// environment, this writes the page's tables anew.

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/support/convert.h"

namespace profconv::test {
namespace {

const char* YesOrNo(bool yes) { return yes ? "yes" : "no"; }

// The page below docs/ that has the format's name as a heading, with that heading's anchor.
std::string PageOf(const Format& format) {
  const std::filesystem::path docs = PROFCONV_SOURCE "/docs";
  if (format.name == "ir" || std::filesystem::exists(docs / "formats" / (format.name + ".md")))
    return format.name == "ir" ? "ir.md" : absl::StrCat("formats/", format.name, ".md");
  for (const auto& page : std::filesystem::recursive_directory_iterator(docs)) {
    if (page.is_regular_file() &&
        absl::StrContains(FileBytes(page.path()), "\n## " + format.name + "\n"))
      return absl::StrCat(page.path().lexically_relative(docs).string(), "#", format.name);
  }
  ADD_FAILURE() << "no page describes " << format.name;
  return "";
}

std::string KeepsRow(const Format& format) {
  const Keeps& keeps = format.writer->keeps;
  const char* types[] = {"the default", "the default, or both sides of a diff", "all", "all"};
  const char* negatives[] = {"no", "if they cancel", "yes"};
  const std::string labels = keeps.all_labels       ? "all"
                             : keeps.comm_as_root   ? "comm, as the root frame"
                             : keeps.labels.empty() ? "no"
                                                    : absl::StrJoin(keeps.labels, ", ");
  return absl::StrCat("| `", format.name, "` | ", YesOrNo(keeps.callers), " | ",
                      types[static_cast<int>(keeps.types)], " | ", labels, " | ",
                      YesOrNo(keeps.times), " | ", YesOrNo(keeps.binaries), " | ",
                      negatives[static_cast<int>(keeps.negative_weights)], " | ",
                      YesOrNo(keeps.fractions), " | ", YesOrNo(keeps.accuracy), " |\n");
}

// The rows of the page's two tables, by the line that each table starts with.
std::map<std::string, std::string> DeclaredTables() {
  std::map<std::string, const Format*> sorted;
  for (const Format& format : BuiltInFormats().formats()) sorted[format.name] = &format;
  std::string formats;
  std::string writers;
  for (const auto& [name, format] : sorted) {
    absl::StrAppend(&formats, "| [`", name, "`](", PageOf(*format), ") | ",
                    YesOrNo(format->can_read()), " | ", YesOrNo(format->can_write()), " | ",
                    absl::StrJoin(format->output_extensions, " "), " | ", format->description,
                    " |\n");
    if (format->can_write() &&
        (format->writer->keeps.functions != Keeps::Functions::kRows || format->can_read()))
      writers += KeepsRow(*format);
  }
  return {{"| format | read |", formats}, {"| writer | callers |", writers}};
}

TEST(FormatDocs, TheTablesSayWhatTheFormatsDeclare) {
  const std::string path = PROFCONV_SOURCE "/docs/formats.md";
  const std::string page = FileBytes(path);
  std::string expected = page;
  for (const auto& [heading, rows] : DeclaredTables()) {
    const size_t start = expected.find(heading);
    ASSERT_NE(start, expected.npos) << heading;
    const size_t first_row = expected.find("|\n", expected.find("|---", start)) + 2;
    expected.replace(first_row, expected.find("\n\n", first_row - 1) + 1 - first_row, rows);
  }
  if (std::getenv("PROFCONV_UPDATE_DOCS") != nullptr) std::ofstream(path) << expected;
  EXPECT_EQ(FileBytes(path), expected) << "run this test with PROFCONV_UPDATE_DOCS=1";
}

}  // namespace
}  // namespace profconv::test
