#include "converters/common/writing/table.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/model/short_name.h"

namespace profconv::tables {
namespace {

// A name gets this many characters even if its line then wraps.
constexpr size_t kLeastRoomForName = 12;

void AppendWrapped(absl::string_view sentence, size_t width, std::string& text) {
  size_t column = 0;
  for (const absl::string_view word : absl::StrSplit(sentence, ' ')) {
    const size_t length = CountCharacters(word);
    if (column > 0) {
      const bool fits = column + 1 + length <= width;
      text += fits ? " " : "\n";
      column = fits ? column + 1 : 0;
    }
    absl::StrAppend(&text, word);
    column += length;
  }
  text += "\n";
}

// The last `room` characters of a tree's branches, which are the innermost.
std::string InnermostBranches(absl::string_view prefix, size_t room) {
  if (CountCharacters(prefix) <= room) return std::string(prefix);
  size_t start = prefix.size();
  for (size_t kept = 1; kept < room; kept += (prefix[start] & 0xc0) != 0x80 ? 1 : 0) --start;
  return absl::StrCat("…", prefix.substr(start));
}

void AppendRow(const Row& row, const std::vector<size_t>& widths, size_t width, std::string& text) {
  size_t used = 0;
  for (size_t i = 0; i < widths.size(); ++i) {
    text.append(widths[i] - CountCharacters(row.cells[i]), ' ');
    absl::StrAppend(&text, row.cells[i], "  ");
    used += widths[i] + 2;
  }
  const size_t room = std::max(width - std::min(width, used), kLeastRoomForName);
  const std::string prefix = InnermostBranches(row.prefix, std::max(room / 2, kLeastRoomForName));
  const size_t left = std::max(room - CountCharacters(prefix), kLeastRoomForName);
  absl::StrAppend(&text, prefix, FitName(row.name, left), "\n");
}

void AppendRows(const Table& table, size_t width, std::string& text) {
  std::vector<size_t> widths;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    size_t widest = CountCharacters(table.columns[i]);
    for (const Row& row : table.rows) widest = std::max(widest, CountCharacters(row.cells[i]));
    widths.push_back(widest);
  }
  AppendRow({table.columns, "", table.name_heading}, widths, width, text);
  for (const Row& row : table.rows) AppendRow(row, widths, width, text);
}

}  // namespace

std::string CountOf(size_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string NoteOnRowsLeftOut(size_t count, absl::string_view noun) {
  return absl::StrCat("… and ", CountOf(count, absl::StrCat("more ", noun)),
                      "; --top N shows more.");
}

std::string DrawForTerminal(const Tables& tables, size_t width) {
  std::string text;
  for (const Table& table : tables) {
    if (!text.empty()) text += "\n";
    for (const std::string& sentence : table.caption) AppendWrapped(sentence, width, text);
    if (!table.rows.empty()) AppendRows(table, width, text);
    for (const std::string& sentence : table.notes) AppendWrapped(sentence, width, text);
  }
  return text;
}

}  // namespace profconv::tables
