// The tables of the format `top` in GitHub's Markdown, for a comment on a pull request.

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/writing/table_writer.h"
#include "converters/common/writing/title.h"
#include "converters/model/short_name.h"

namespace profconv::markdown {
namespace {

// A longer name would push the figures out of a comment's narrow column.
constexpr size_t kRoomForName = 90;

std::string AsPlainText(absl::string_view sentence) {
  return absl::StrReplaceAll(sentence, {{"\\", "\\\\"},
                                        {"`", "\\`"},
                                        {"*", "\\*"},
                                        {"_", "\\_"},
                                        {"~", "\\~"},
                                        {"|", "\\|"},
                                        {"$", "\\$"},
                                        {"](", "]\\("},
                                        {"]:", "\\]:"},
                                        {"&", "&amp;"},
                                        {"<", "&lt;"}});
}

// A sentence may hold the name of a sample type, which comes from the input. GitHub links
// addresses, "@user" and "#1" in spite of backslashes, so an invisible word joiner is put into
// them.
std::string WithoutLinks(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"://", ":&NoBreak;//"},
                                    {"www.", "www&NoBreak;."},
                                    {"@", "@&NoBreak;"},
                                    {"#", "#&NoBreak;"}});
}

// In a code span nothing is markup, and neither "@plt" nor "#1" becomes a link. The span's fence is
// longer than any run of backticks in it. Even there, a bar would end the cell.
std::string AsCode(absl::string_view text) {
  std::string fence = "`";
  while (absl::StrContains(text, fence)) fence += '`';
  const absl::string_view padding = fence.size() > 1 ? " " : "";
  return absl::StrCat(fence, padding, absl::StrReplaceAll(text, {{"|", "\\|"}}), padding, fence);
}

void WriteRows(const tables::Table& table, Output& out) {
  out.Write("| ", absl::StrJoin(table.columns, " | "), " | function |\n|");
  for (size_t i = 0; i < table.columns.size(); ++i) out.Write("--:|");
  out.Write(":--|\n");
  for (const tables::Row& row : table.rows) {
    // A browser would collapse ordinary blanks, and with them the shape of a tree.
    out.Write("| ", absl::StrJoin(row.cells, " | "), " | ",
              absl::StrReplaceAll(row.prefix, {{" ", "&ensp;"}}),
              AsCode(FitName(row.name, kRoomForName)), " |\n");
  }
}

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out) {
  ASSIGN_OR_RETURN(const tables::Tables shown, tables::TablesFor(profile, context));
  absl::string_view separator;
  const auto start_block = [&] { out.Write(std::exchange(separator, "\n")); };
  const auto write_paragraph = [&](const std::vector<std::string>& sentences) {
    if (sentences.empty()) return;
    start_block();
    for (const std::string& sentence : sentences)
      out.Write(WithoutLinks(AsPlainText(sentence)), "\n");
  };
  if (const absl::string_view title = context.options.Text(kTitle); !title.empty()) {
    start_block();
    out.Write("### ", AsPlainText(Printable(title)), "\n");
  }
  for (const tables::Table& table : shown) {
    write_paragraph(table.caption);
    if (!table.rows.empty()) {
      start_block();
      WriteRows(table, out);
    }
    write_paragraph(table.notes);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace profconv::markdown

namespace profconv {

Format MarkdownFormat() {
  return {.name = "markdown",

          .description = "a table of functions for a comment or a page",
          .output_extensions = {".md"},
          .options = tables::TableOptions(),
          .writer = tables::TableWriter(markdown::Write)};
}

}  // namespace profconv
