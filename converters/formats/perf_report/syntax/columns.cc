#include "converters/formats/perf_report/syntax/columns.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "converters/formats/perf_report/syntax/row.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// Without titles, a larger number is taken for a period and not for a count of samples.
constexpr int64_t kMostSamples = 5'000'000;

size_t CountCells(absl::string_view text, absl::string_view gap) {
  const std::vector<absl::string_view> cells = absl::StrSplit(text, gap, absl::SkipWhitespace());
  return cells.size();
}

// For titles that were cut before or inside "Symbol", above a row that has a symbol.
void AddCutSymbolTitle(absl::string_view line, Header& header) {
  const auto has_level = [](const Column& column) {
    return column.role == Role::kOtherSymbol || column.title == "Trace output";
  };
  if (header.hierarchy || FindLevel(line) == line.npos || absl::c_any_of(header.columns, has_level))
    return;
  Header adapted = header;
  if (absl::StartsWith("Symbol", adapted.columns.back().title)) adapted.columns.pop_back();
  adapted.columns.push_back({Role::kSymbol, "Symbol"});
  const std::optional<Row> row = ParseRow(line, adapted);
  if (row.has_value() && HasAllKeys(*row, adapted)) header = std::move(adapted);
}

}  // namespace

absl::string_view WithoutCutLevel(absl::string_view line) {
  absl::string_view rest = line;
  const absl::string_view last = TakeLastWord(rest);
  const bool is_level =
      !last.empty() && (absl::StartsWith("[k]", last) || absl::StartsWith("[.]", last));
  return is_level && FindLevel(rest) == rest.npos ? TrimRight(rest) : line;
}

void AdaptColumns(absl::string_view line, Header& header) {
  if (header.inferred || header.separator != 0) return;
  if (!header.Has(Role::kSymbol)) return AddCutSymbolTitle(line, header);
  if (FindLevel(line) != line.npos || ParseRow(line, header).has_value()) return;
  const bool is_on_screen = TakeMarker(line) != 0;
  size_t keys = 0;
  absl::string_view rest = line;
  for (const Column& column : header.columns) {
    for (size_t member = 0; member < header.member_count() && IsNumber(column.role); ++member)
      TakeWord(rest);
    keys += IsNumber(column.role) ? 0 : 1;
  }
  // Without padding, each word is taken for a cell.
  const size_t cells = CountCells(rest, absl::StrContains(line, "  ") ? "  " : " ");
  Header adapted = header;
  if (cells == keys) {
    adapted.bare_symbols = true;
  } else if (is_on_screen && cells + 1 == keys && header.columns.back().role == Role::kSymbol) {
    adapted.columns.pop_back();
  }
  if (ParseRow(line, adapted).has_value()) header = std::move(adapted);
}

bool InferCutColumns(absl::string_view line, Header& header) {
  line = WithoutCutLevel(line);
  if (TakeMarker(line) == 0 || FindLevel(line) != line.npos || !ParsePercent(TakeWord(line)))
    return false;
  std::vector<Column> columns = {{Role::kSelf}};
  if (ParsePercent(FirstWord(line))) {
    TakeWord(line);
    columns.insert(columns.begin(), {Role::kChildren});
  }
  // After one percentage, a single cell would be a line of a tree.
  const size_t cells = CountCells(line, "  ");
  if (cells > 2 || cells + columns.size() < 3 || !absl::StartsWith(line, "  ")) return false;
  const bool has_binary =
      cells == 2 || absl::StartsWith(TrimLeft(line), "[") || absl::StrContains(line, ".so");
  if (cells == 2 || !has_binary) columns.push_back({Role::kComm});
  if (has_binary) columns.push_back({Role::kBinary});
  header.columns = std::move(columns);
  header.inferred = true;
  return true;
}

bool InferColumns(absl::string_view line, Header& header) {
  TakeMarker(line);
  line = TrimLeft(line);
  const size_t level = !line.empty() && IsDigit(line[0]) ? FindLevel(line) : line.npos;
  if (level == line.npos) return false;
  const absl::string_view before = WithoutVerbosePrefix(line.substr(0, level));
  const char separator = absl::StrContains(",;|", line[level - 1]) ? line[level - 1] : 0;
  std::vector<absl::string_view> words;
  if (separator != 0) {
    words = absl::StrSplit(before.substr(0, before.size() - 1), separator);
  } else {
    words = absl::StrSplit(before, absl::ByAnyChar(" \t"), absl::SkipEmpty());
  }

  size_t at = 0;
  while (at < words.size() && ParsePercent(Trim(words[at]))) ++at;
  const size_t members = header.member_count();
  if (at == 0 || at % members != 0 || at / members > 2) return false;
  std::vector<Column> columns;
  if (at / members == 2) columns.push_back({Role::kChildren});
  columns.push_back({Role::kSelf});
  size_t counts = 0;
  while (counts < 2 * members && at + counts < words.size() && IsDigits(Trim(words[at + counts])))
    ++counts;
  if (counts >= members) {
    const bool is_period =
        counts < 2 * members && ParseCount(Trim(words[at])).value_or(INT64_MAX) > kMostSamples;
    columns.push_back({is_period ? Role::kPeriod : Role::kSamples});
    if (counts == 2 * members) columns.push_back({Role::kPeriod});
    at += counts / members * members;
  }
  if (at < words.size() && absl::EndsWith(words[at], "%"))
    return false;  // The deltas of perf diff.

  // The name of a binary may have several words.
  absl::string_view keys = before;
  const size_t more =
      separator == 0 && at < words.size() ? absl::c_count(TakeLastCell(keys), ' ') : 0;
  if (words.size() - at >= 2 + more) columns.push_back({Role::kComm});
  if (words.size() - at >= 1) columns.push_back({Role::kBinary});
  columns.push_back({Role::kSymbol});
  header.columns = std::move(columns);
  header.separator = separator;
  header.inferred = true;
  return true;
}

}  // namespace profconv::perf_report
