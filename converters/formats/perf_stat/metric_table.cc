#include "converters/formats/perf_stat/metric_table.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/formats/perf_stat/vocabulary.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

bool IsTitleOfPlace(absl::string_view name) {
  constexpr absl::string_view kTitles[] = {"time",   "cpu",     "cpus",  "ctrs", "core",    "die",
                                           "socket", "cluster", "cache", "node", "comm-pid"};
  return std::find(std::begin(kTitles), std::end(kTitles), name) != std::end(kTitles);
}

// Whether the name of a plain column ends with `word`. perf pads a name to 20 characters, so only
// one blank may stand before a longer name. And two blanks part a unit from its metric.
bool EndsColumn(absl::string_view before, absl::string_view word, absl::string_view rest) {
  const size_t blanks = rest.size() - TrimLeft(rest).size();
  const absl::string_view next = TakeWord(rest);
  const bool is_identifier = absl::StrContains(word, '_');
  if (word == "%" || next == "of") return false;
  if (blanks == 2 && before.empty() && !is_identifier && absl::StrContains(next, '_')) return false;
  return blanks != 1 || is_identifier || next == "%" || before == "per" || word == "idle" ||
         word == "GHz" || IsTitleOfPlace(word) || FirstWord(rest) == "of";
}

std::vector<std::string> SplitPlainHeading(absl::string_view line) {
  std::vector<std::string> names;
  std::string name;
  absl::string_view before;
  for (absl::string_view word = TakeWord(line); !word.empty(); word = TakeWord(line)) {
    absl::StrAppend(&name, name.empty() ? "" : " ", word);
    const bool ends = line.empty() || EndsColumn(before, word, line);
    before = ends ? "" : word;
    if (ends) names.push_back(std::exchange(name, {}));
  }
  return names;
}

// Adds a row for one metric. False if `value` is neither a number nor missing.
bool AddMetric(const Row& place, absl::string_view name, absl::string_view value,
               std::vector<Row>& rows) {
  if (value.empty() || value == "none" || absl::EndsWith(value, "nan") || name.empty()) return true;
  Row row = place;
  const bool in_percent = absl::ConsumeSuffix(&value, "%");
  const bool named_percent = absl::ConsumePrefix(&name, "%");
  // No metric has its digits grouped, so a comma is the decimal point.
  std::string number(value);
  std::replace(number.begin(), number.end(), ',', '.');
  row.value = ParseDecimal(number);
  row.event = absl::StrJoin(absl::StrSplit(name, ' ', absl::SkipEmpty()), " ");
  row.unit = in_percent || named_percent || absl::StrContains(name, "of all") ? "percent" : "ratio";
  row.is_ratio = true;
  if (row.value.has_value()) rows.push_back(row);
  return row.value.has_value();
}

}  // namespace

bool NamesOwnMetric(absl::string_view line) {
  for (const absl::string_view name : {"insn per cycle", "insn_per_cycle", "of all branches",
                                       "tma_", "frontend bound", "cycles idle", "cache refs"}) {
    if (absl::StrContains(line, name)) return true;
  }
  return false;
}

std::optional<MetricTable> MetricTable::StartingAt(LineReader& lines, bool under_title) {
  const absl::string_view line = TrimLeft(lines.Text());
  if (line.size() > kMaxRowBytes || IsDigit(line[0])) return std::nullopt;
  const bool is_usual = NamesOwnMetric(line);
  const bool has_intervals = line[0] == '#' && IsInterval(FirstWord(lines.Text(1)));
  if (!is_usual && !under_title && !has_intervals) return std::nullopt;
  std::optional<MetricTable> table = FromFirstLine(line);
  // The reader reports the rows that do not fit a heading which is surely perf's.
  if (!table.has_value() || (is_usual && under_title)) return table;
  return table->ParseRows(lines.Text(table->has_heading() ? 1 : 0)) ? table : std::nullopt;
}

std::optional<MetricTable> MetricTable::FromFirstLine(absl::string_view line) {
  MetricTable table;
  if (line[0] == '{') {
    table.layout_.is_json = true;
    return table;
  }
  if (line.back() == ',' || line.back() == ';') {
    table.layout_.separator = line.back();
    for (const absl::string_view name : SplitFields(line, table.layout_.separator))
      table.columns_.emplace_back(name);
  } else {
    absl::ConsumePrefix(&line, "#");
    if (absl::StrContains(line, '#')) return std::nullopt;  // A metric beside its counter.
    table.columns_ = SplitPlainHeading(line);
  }
  std::erase_if(table.columns_, IsTitleOfPlace);
  return table;
}

std::optional<std::vector<Row>> MetricTable::ParseRows(absl::string_view line) const {
  if (line.size() > kMaxRowBytes) return std::nullopt;
  Row place;
  Members metrics;
  if (layout_.is_json) {
    if (absl::StrContains(line, "\"metric-") || absl::StrContains(line, "\"counter-value\""))
      return std::nullopt;
    metrics = ParseMembers(line, place).value_or(Members());
  } else {
    std::vector<absl::string_view> all;
    if (layout_.is_plain()) {
      TakeIntervalAndPlace(line, place);
      all = absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    } else {
      all = SplitFields(line, layout_.separator);
    }
    Fields values = all;
    if (!layout_.is_plain()) TakeIntervalAndPlace(values, place);
    // With another number of values, no value can be matched to its name.
    if (values.size() != columns_.size()) return std::nullopt;
    for (size_t i = 0; i < values.size(); ++i) metrics.emplace_back(columns_[i], values[i]);
  }
  std::vector<Row> rows;
  for (const auto& [name, value] : metrics) {
    if (!AddMetric(place, name, value, rows)) return std::nullopt;
  }
  if (rows.empty()) return std::nullopt;
  return rows;
}

}  // namespace profconv::perf_stat
