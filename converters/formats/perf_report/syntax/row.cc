#include "converters/formats/perf_report/syntax/row.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

using Columns = absl::Span<const Column>;
using Cells = absl::Span<absl::string_view>;

// A larger percentage is not from perf, whose Children can pass 100% only by a small factor.
constexpr double kMaxPercent = 10000;

bool ParseNumber(absl::string_view word, Role role, bool bare_percent, Figures& figures) {
  if (role == Role::kSamples || role == Role::kPeriod) {
    const std::optional<int64_t> count = ParseCount(word);
    (role == Role::kSamples ? figures.samples : figures.period) = count.value_or(0);
    return count.has_value();
  }
  const bool has_sign = absl::ConsumeSuffix(&word, "%");
  const std::optional<Decimal> number = ParseDecimal(word);
  if (!number.has_value() || word[0] == '-') return word == "N/A";
  if (role == Role::kOtherNumber) return true;
  (role == Role::kChildren ? figures.children : figures.self) = number->ToDouble();
  return (has_sign || (bare_percent && !IsDigits(word))) && number->ToDouble() < kMaxPercent;
}

bool IsSymbol(const Column& column) {
  return column.role == Role::kSymbol || column.role == Role::kOtherSymbol;
}

// Splits at runs of two or more blanks. Old perf also puts such a run between "[.]" and an address,
// where it does not end the cell.
bool SplitAtGaps(absl::string_view text, Columns columns, bool bare_symbols, Cells cells) {
  for (size_t i = 0; i < columns.size(); ++i) {
    text = TrimLeft(text);
    size_t from = 0;
    if (IsSymbol(columns[i]) && !bare_symbols) {
      const size_t level = FindLevel(text);
      if (level == text.npos || (level > 0 && !absl::StartsWith(text, "0x"))) return false;
      from = std::min(text.find_first_not_of(' ', level + 3), text.size());
    }
    const bool takes_rest = i + 1 == columns.size() && columns[i].role == Role::kOtherKey;
    cells[i] = text.substr(0, takes_rest ? text.npos : text.find("  ", from));
    text.remove_prefix(cells[i].size());
    if (cells[i].empty()) return false;
  }
  return text.empty();
}

// Gives each column one word, and the spare words to the column that most often has blanks in it.
// If no column is such, the cells stay empty.
void SplitAtWords(absl::string_view text, Columns columns, Cells cells) {
  if (columns.empty()) return;
  const auto merit = [](const Column& column) {
    return IsSymbol(column)               ? 3
           : column.role == Role::kComm   ? 2
           : column.role == Role::kThread ? 1
                                          : 0;
  };
  const size_t wide =
      std::max_element(columns.begin(), columns.end(),
                       [&](const Column& a, const Column& b) { return merit(a) < merit(b); }) -
      columns.begin();
  for (size_t i = columns.size() - 1; i > wide; --i) cells[i] = TakeLastCell(text);
  for (size_t i = 0; i < wide; ++i) cells[i] = TakeWord(text);
  cells[wide] = Trim(text);
  if (merit(columns[wide]) == 0 && columns.size() > 1 && absl::StrContains(cells[wide], ' '))
    std::fill(cells.begin(), cells.end(), "");
}

bool SplitKeys(absl::string_view text, Columns columns, const Header& header, Cells cells) {
  if (SplitAtGaps(text, columns, header.bare_symbols, cells)) return true;
  std::fill(cells.begin(), cells.end(), "");
  size_t first = 0;  // The first column that has no cell yet.
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!IsSymbol(columns[i]) || header.bare_symbols) continue;
    const size_t skip = IsSymbol(columns[first]) && first < i ? 3 : 0;
    const size_t level = FindLevel(text.substr(std::min(skip, text.size())));
    if (level == text.npos && columns[i].role == Role::kSymbol) return false;
    if (level == text.npos) continue;
    const absl::string_view before = WithoutVerbosePrefix(text.substr(0, skip + level));
    if (first == i && !Trim(before).empty()) return false;
    SplitAtWords(before, columns.subspan(first, i - first), cells.subspan(first, i - first));
    text.remove_prefix(skip + level);
    first = i;
  }
  if (header.inferred && IsSymbol(columns[first])) {  // Columns after the symbol are unknown.
    const size_t name = std::min(text.find_first_not_of(' ', 3), text.size());
    if (absl::StrContains(text.substr(name), "% ")) return false;
    text = absl::StripSuffix(text.substr(0, text.find("  ", name)), " - -");
  }
  SplitAtWords(text, columns.subspan(first), cells.subspan(first));
  if (columns[first].role == Role::kSymbol && ParseSymbol(cells[first]).name.empty()) {
    // The columns after the symbol were cut off, and have taken its words.
    std::fill(cells.begin() + first, cells.end(), "");
    cells[first] = Trim(text);
  }
  return std::any_of(cells.begin(), cells.end(),
                     [](absl::string_view cell) { return !cell.empty(); });
}

bool ParseSeparated(absl::string_view line, const Header& header, Row& row) {
  const auto take_cell = [&](bool last) {
    const absl::string_view cell = line.substr(0, last ? line.npos : line.find(header.separator));
    line.remove_prefix(std::min(cell.size() + 1, line.size()));
    return TrimCell(cell);
  };
  while (!line.empty() && line.back() == header.separator) line.remove_suffix(1);
  for (size_t i = 0; i < header.columns.size(); ++i) {
    const Role role = header.columns[i].role;
    if (line.empty()) return false;
    if (!IsNumber(role)) {
      row.cells[i] = take_cell(i + 1 == header.columns.size());
      continue;
    }
    absl::string_view cell;
    for (Figures& figures : row.figures) {
      if (TrimLeft(cell).empty()) cell = take_cell(false);
      if (!ParseNumber(TakeWord(cell), role, true, figures)) return false;
    }
    if (!cell.empty()) return false;
  }
  return true;
}

// perf top of 2009: "120.00 - 12.3% : name", perhaps with " - address" before the colon.
bool ParseFirstTopRow(absl::string_view line, Row& row) {
  const size_t percent = line.find('%');
  const size_t colon = line.find(" : ");
  if (percent > colon || colon == line.npos) return false;
  row.cells.back() = Trim(line.substr(colon + 3));
  return ParseNumber(LastWord(line.substr(0, percent + 1)), Role::kSelf, false, row.figures[0]);
}

bool ParseAligned(absl::string_view line, const Header& header, Row& row) {
  if (header.bare_symbols && header.columns.back().title == "kernel function" &&
      ParseFirstTopRow(line, row))
    return true;
  size_t first = 0;
  size_t end = header.columns.size();
  for (; first < end && IsNumber(header.columns[first].role); ++first) {
    for (Figures& figures : row.figures) {
      if (!ParseNumber(TakeWord(line), header.columns[first].role, false, figures)) return false;
    }
  }
  for (; end > first && IsNumber(header.columns[end - 1].role); --end) {
    for (auto figures = row.figures.rbegin(); figures != row.figures.rend(); ++figures) {
      if (!ParseNumber(TakeLastWord(line), header.columns[end - 1].role, false, *figures))
        return false;
    }
  }
  line = Trim(line);
  if (line.empty() || first == end || (header.inferred && ParsePercent(FirstWord(line))))
    return false;
  if (header.hierarchy) {
    row.cells = {line};
    return true;
  }
  if (!SplitKeys(line, Columns(header.columns).subspan(first, end - first), header,
                 absl::MakeSpan(row.cells).subspan(first, end - first))) {
    return false;
  }
  // -F can put numbers between the keys.
  for (size_t i = first; i < end; ++i) {
    if (IsNumber(header.columns[i].role) &&
        !ParseNumber(row.cells[i], header.columns[i].role, false, row.figures[0]))
      return false;
  }
  return true;
}

}  // namespace

char TakeMarker(absl::string_view& line) {
  line = TrimLeft(line);
  if (line.size() < 2 || (line[0] != '+' && line[0] != '-') || !IsBlank(line[1])) return 0;
  const char marker = line[0];
  line.remove_prefix(1);
  return marker;
}

absl::string_view TakeLastCell(absl::string_view& text) {
  const absl::string_view whole = TrimRight(text);
  if (TakeLastWord(text) == "(deleted)") TakeLastWord(text);
  absl::string_view rest = text;
  if (TakeLastWord(rest) == "tid" && TakeLastWord(rest) == "[JIT]") text = rest;
  return whole.substr(text.size());
}

absl::string_view WithoutVerbosePrefix(absl::string_view before_level) {
  absl::string_view rest = before_level;
  return TakeLastWord(rest).size() == 1 && absl::StartsWith(TakeLastWord(rest), "0x")
             ? rest
             : before_level;
}

size_t FindLevel(absl::string_view text) {
  for (size_t at = text.find('['); at != text.npos && at + 2 < text.size();
       at = text.find('[', at + 1)) {
    const bool apart = (at == 0 || !(IsLetter(text[at - 1]) || IsDigit(text[at - 1]))) &&
                       (at + 3 == text.size() || IsBlank(text[at + 3]));
    if (text[at + 2] == ']' && apart && absl::StrContains(".kguH?", text[at + 1])) return at;
  }
  return text.npos;
}

Symbol ParseSymbol(absl::string_view cell) {
  const size_t level = FindLevel(cell);
  if (level == cell.npos) return {cell};
  // The empty cells of the columns for IPC may follow, even where the titles lack them.
  if (absl::string_view rest = cell; TakeLastWord(rest) == "-" && TakeLastWord(rest) == "-" &&
                                     absl::EndsWith(rest, "  ") && rest.size() > level + 3)
    cell = TrimRight(rest);
  return {TrimLeft(cell.substr(std::min(level + 3, cell.size()))),
          cell[level + 1] == 'k' || cell[level + 1] == 'g'};
}

std::optional<Row> ParseRow(absl::string_view line, const Header& header) {
  Row row{.marker = TakeMarker(line)};
  line = TrimLeft(line);
  if (line.empty() || header.columns.empty() ||
      (IsNumber(header.columns[0].role) && !IsDigit(line[0]) && line[0] != 'N' && line[0] != '"'))
    return std::nullopt;
  row.figures.resize(header.member_count());
  row.cells.resize(header.columns.size());
  if (!(header.separator != 0 ? ParseSeparated : ParseAligned)(line, header, row))
    return std::nullopt;
  return row;
}

bool StartsLikeRow(absl::string_view line) {
  TakeMarker(line);
  const absl::string_view first = TakeWord(line);
  if (first.empty() || !IsDigit(first[0])) return false;
  return first.back() == '%' ||
         (absl::EndsWith(first, ".00") && absl::EndsWith(FirstWord(line), "%"));
}

bool HasAllKeys(const Row& row, const Header& header) {
  for (size_t i = 0; i < row.cells.size() && !header.hierarchy; ++i) {
    const Role role = header.columns[i].role;
    if (!IsNumber(role) &&
        (role == Role::kSymbol ? ParseSymbol(row.cells[i]).name : row.cells[i]).empty())
      return false;
  }
  return true;
}

}  // namespace profconv::perf_report
