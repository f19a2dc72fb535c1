#include "converters/formats/perf_report/syntax/hierarchy.h"

#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// Each level is indented by this many columns more than its parent.
constexpr size_t kStep = 3;
// The default keys are command, binary and symbol.
constexpr size_t kDefaultLevels = 3;
// "1.25%". Prose would say "1%".
constexpr size_t kShortestPercent = 5;

}  // namespace

bool InferHierarchy(LineReader& lines, Header& header) {
  std::vector<Column> columns = {{Role::kSelf}};
  double room = 100;
  for (size_t level = 0; level < kDefaultLevels; ++level) {
    absl::string_view line = TrimLeft(lines.Text(level));
    if (line.empty() || !IsDigit(line[0])) return false;
    const absl::string_view word = TakeWord(line);
    const std::optional<double> percent = ParsePercent(word);
    line = TrimLeft(line);
    if (!percent.has_value() || *percent > room || word.size() < kShortestPercent || line.empty())
      return false;
    room = *percent;
    const size_t symbol = FindLevel(line);
    if (symbol != line.npos) {
      if (symbol != 0 || level == 0) return false;
      if (level == 2) columns[1].role = Role::kComm;
      columns.push_back({Role::kSymbol});
      header.columns = std::move(columns);
      return header.hierarchy = true;
    }
    const bool is_binary = level == 1 || line.find_first_of(".[") != line.npos;
    columns.push_back({is_binary ? Role::kBinary : Role::kComm});
  }
  return false;
}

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
