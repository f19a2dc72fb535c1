#include "converters/formats/callgrind_annotate/grammar.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::callgrind_annotate {
namespace {

// "1,234,567", or "." for none.
std::optional<int64_t> ParseCost(absl::string_view word) {
  return word == "." ? 0 : ParseGroupedCount(word);
}

// Removes "( 2.24%)" or "(87.3%, 87.3%)", if the text starts so.
void TakePercentage(absl::string_view& text, Row& row) {
  absl::string_view rest = TrimLeft(text);
  if (!absl::ConsumePrefix(&rest, "(")) return;
  const size_t close = rest.find("%)");
  if (close == rest.npos) return;
  const absl::string_view first = TrimLeft(rest.substr(0, rest.find('%') + 1));
  const std::optional<double> percent = ParsePercent(first);
  if (!percent.has_value()) return;
  text = rest.substr(close + 2);
  if (row.costs.size() > 1) return;
  row.percent = percent;
  const size_t point = first.find('.');
  row.rounding = point == first.npos ? 0.5 : first.size() - point > 3 ? 0.005 : 0.05;
}

// A C++ or Rust name has colons too, but in pairs.
void SplitName(absl::string_view text, Row& row) {
  if (const size_t open = text.rfind(" [");
      open != text.npos && text.back() == ']' && absl::StrContains("/?", text[open + 2])) {
    row.object = text.substr(open + 2, text.size() - open - 3);
    text = TrimRight(text.substr(0, open));
  }
  const size_t colon = text.find(':');
  const absl::string_view file = text.substr(0, colon);
  if (colon != text.npos && !absl::StartsWith(text.substr(colon), "::") &&
      (file == "???" || file.find_first_of("./") != file.npos)) {
    row.file = file;
    text.remove_prefix(colon + 1);
  }
  row.function = text;
}

}  // namespace

std::optional<Row> ParseRow(absl::string_view line) {
  line = TrimLeft(line);
  const bool starts_file = absl::ConsumePrefix(&line, "< ");
  Row row;
  while (row.costs.size() < kMaxEvents) {
    const std::optional<int64_t> cost = ParseCost(FirstWord(line));
    if (!cost.has_value()) break;
    TakeWord(line);
    row.costs.push_back(*cost);
    TakePercentage(line, row);
  }
  const absl::string_view mark = FirstWord(line);
  if (mark == "<" || mark == ">") row.kind = Row::Kind::kCall;
  if (mark == "<" || mark == ">" || mark == "*") TakeWord(line);
  line = TrimLeft(line);
  if (row.costs.empty() || line.empty() || mark == "=>") return std::nullopt;
  if (absl::StartsWith(line, "PROGRAM TOTALS")) {
    row.kind = Row::Kind::kTotals;
  } else if (starts_file && absl::ConsumeSuffix(&line, ":")) {
    row.kind = Row::Kind::kFile;
    row.file = line;
  } else {
    SplitName(line, row);
  }
  return row;
}

std::optional<std::vector<std::string>> ParseHeading(absl::string_view line) {
  absl::ConsumeSuffix(&line, "file:function");
  std::vector<std::string> events;
  for (absl::string_view word = TakeWord(line); !word.empty(); word = TakeWord(line)) {
    if (!IsLetter(word[0]) || events.size() == kMaxEvents) return std::nullopt;
    events.emplace_back(word.substr(0, word.find_last_not_of('_') + 1));
  }
  if (events.empty()) return std::nullopt;
  return events;
}

bool IsDecoration(absl::string_view line) {
  line = TrimLeft(line);
  return absl::StartsWith(line, "-----") || line == "-- File:function summary";
}

}  // namespace profconv::callgrind_annotate
