// Tables for people: what they hold, apart from how a terminal or Markdown draws them.

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv::tables {

// All text is printable: see base/escape.h.
struct Row {
  std::vector<std::string> cells;  // Figures, which are aligned to the right.
  std::string prefix;              // Stands before the name, such as the branches of a tree.
  std::string name;                // Of a function. It is cut if it does not fit.
};

struct Table {
  std::vector<std::string> caption;  // Sentences above the table.
  std::vector<std::string> columns;  // The headings of the cells.
  std::vector<Row> rows;             // With none, only the caption and the notes are drawn.
  std::vector<std::string> notes;    // Sentences below the table.
  std::string name_heading = "function";
};

using Tables = std::vector<Table>;

inline constexpr size_t kDefaultWidth = 100;

// "1 function", "96 functions"
std::string CountOf(size_t count, absl::string_view noun);

// "… and 82 more functions; --top N shows more."
std::string NoteOnRowsLeftOut(size_t count, absl::string_view noun = "function");

// Aligned columns. Names are cut and sentences are wrapped to fit `width` characters.
std::string DrawForTerminal(const Tables& tables, size_t width);

}  // namespace profconv::tables
