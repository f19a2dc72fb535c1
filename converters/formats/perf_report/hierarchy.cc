#include "converters/formats/perf_report/hierarchy.h"

#include "converters/formats/perf_report/table.h"

namespace profconv::perf_report {
namespace {

// Each level is three columns further in, and a row of 100% starts up to two sooner than others.
constexpr size_t kStep = 3;

}  // namespace

Hierarchy::Hierarchy(const Header& header) : header_(header) {
  for (size_t i = 0; i < header.columns.size(); ++i) {
    if (!IsNumber(header.columns[i].role)) key_columns_.push_back(i);
  }
}

bool Hierarchy::Takes(const Row& row, size_t indent) const {
  return path_.size() < key_columns_.size() || FindLevel(row.cells[0]) == 0 ||
         indent < path_.back().indent + kStep;
}

size_t Hierarchy::LevelOf(const Row& row, size_t indent) const {
  const bool is_symbol = FindLevel(row.cells[0]) == 0;
  const bool indented = path_.size() > 1 && path_[1].indent > path_[0].indent;
  for (size_t level = std::min(path_.size(), key_columns_.size() - 1); level > 0; --level) {
    const bool wants_symbol = header_.columns[key_columns_[level]].role == Role::kSymbol;
    if (is_symbol && wants_symbol) return level;
    if (is_symbol || wants_symbol) continue;
    const Level& parent = path_[level - 1];
    if (indented ? indent > parent.indent + 1 : row.figures[0].self <= parent.room + kRounding)
      return level;
  }
  return 0;
}

std::optional<Row> Hierarchy::Add(const Row& row, size_t indent) {
  path_.resize(LevelOf(row, indent));
  if (!path_.empty()) path_.back().room += kRounding - row.figures[0].self;
  path_.push_back({std::string(row.cells[0]), indent, row.figures[0].self});
  // A symbol whose upper levels were not pasted still counts.
  const bool orphan = path_.size() == 1 && FindLevel(row.cells[0]) == 0 &&
                      header_.columns[key_columns_.back()].role == Role::kSymbol;
  if (path_.size() < key_columns_.size() && !orphan && row.marker != '+') return std::nullopt;
  Row whole = row;
  whole.cells.assign(header_.columns.size(), {});
  for (size_t level = 0; level < path_.size(); ++level)
    whole.cells[orphan ? key_columns_.back() : key_columns_[level]] = path_[level].key;
  return whole;
}

}  // namespace profconv::perf_report
