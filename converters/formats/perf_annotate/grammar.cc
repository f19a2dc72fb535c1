#include "converters/formats/perf_annotate/grammar.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"
#include "converters/common/perf/names.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_annotate {
namespace {

std::optional<Column> TakeColumn(absl::string_view& line) {
  line = TrimLeft(line);
  if (absl::ConsumePrefix(&line, "Percent")) return Column::kPercent;
  if (absl::ConsumePrefix(&line, "Samples")) return Column::kSamples;
  if (absl::ConsumePrefix(&line, "Period")) return Column::kPeriod;
  return std::nullopt;
}

// "cycles", or "anon group { cycles, instructions }".
std::vector<std::string> SplitEvents(absl::string_view text) {
  text = text.substr(0, kMaxRepeatedBytes);
  const size_t open = text.find("{ ");
  if (open == text.npos) return {std::string(Trim(text))};
  text.remove_prefix(open + 2);
  return absl::StrSplit(text.substr(0, text.rfind(" }")), absl::MaxSplits(", ", kMaxEvents));
}

// "demo.c:8". A label or a time has no dot or slash.
std::optional<Source> ParsePlace(absl::string_view word) {
  const size_t colon = word.rfind(':');
  if (colon > kMaxRepeatedBytes) return std::nullopt;
  const absl::string_view file = word.substr(0, colon);
  const std::optional<int64_t> line = ParseCount(word.substr(colon + 1));
  if (!line.has_value() || file.find_first_of("./") == file.npos) return std::nullopt;
  return Source{std::string(file), *line};
}

// The text of a line that has no value, without the colon or bar and the line number before it.
absl::string_view RemarkOf(absl::string_view line) {
  if (absl::string_view rest = line; TakeColumn(rest).has_value()) line = rest;
  line = TrimLeft(line);
  if (!absl::ConsumePrefix(&line, ":")) absl::ConsumePrefix(&line, kBar);
  absl::string_view rest = line;
  const bool counted = IsDigits(TakeWord(rest)) && !absl::StartsWith(TrimLeft(rest), "<");
  return TrimLeft(counted ? rest : line);
}

}  // namespace

std::optional<Title> ParseTitle(absl::string_view line) {
  const std::optional<Column> column = TakeColumn(line);
  line = TrimLeft(line);
  if (!column.has_value() || !absl::ConsumePrefix(&line, "|")) return std::nullopt;
  line = TrimLeft(line);
  if (!absl::ConsumePrefix(&line, "Source code & Disassembly of")) return std::nullopt;
  Title title{.column = *column, .global = absl::StrContains(line, "percent: global")};
  if (const size_t open = line.rfind(" (");
      open != line.npos && !absl::EndsWith(line, "(deleted)")) {
    absl::string_view rest = line.substr(open + 2);
    const std::optional<int64_t> samples = ParseCount(TakeWord(rest));
    if (absl::StartsWith(TrimLeft(rest), "samples")) title.samples = samples;
    line = line.substr(0, open);
  }
  const size_t split = line.rfind(" for ");
  title.binary = std::string(Trim(line.substr(0, split)));
  if (split != line.npos) title.events = SplitEvents(line.substr(split + 5));
  return title;
}

bool ParseEventLine(absl::string_view line, Title& title) {
  if (!absl::StartsWith(TrimLeft(line), "Samples:")) return false;
  const size_t open = line.find('\'');
  const size_t close = line.rfind('\'');
  if (open == close) return false;
  title.events = SplitEvents(line.substr(open + 1, close - open - 1));
  return true;
}

bool ParseFunctionLine(absl::string_view line, Title& title) {
  const bool has_tag = absl::StrContains(line, "[Percent:");
  line = Trim(line.substr(0, line.find("[Percent:")));
  // A name may hold blanks. The binary of a BPF program has no path.
  size_t split = line.find(" /");
  if (split == line.npos && absl::StrContains(line, "() ")) split = line.rfind("() ") + 2;
  if (split == line.npos) split = line.rfind(" [");
  if (split == line.npos && has_tag) split = line.rfind(' ');
  absl::string_view name = TrimRight(line.substr(0, split));
  if (!absl::ConsumeSuffix(&name, "()") && split == line.npos && !has_tag) return false;
  title.function = std::string(name);
  if (split != line.npos) title.binary = std::string(TrimLeft(line.substr(split)));
  return true;
}

bool ParseColumnLine(absl::string_view line, Title& title) {
  const std::optional<Column> column = TakeColumn(line);
  const bool is_word =
      line.empty() || IsBlank(line[0]) || line[0] == '|' || absl::StartsWith(line, kBar);
  if (!column.has_value() || !is_word) return false;
  title.column = *column;
  return true;
}

std::optional<Row> ParseRow(absl::string_view line) {
  Row row;
  absl::string_view rest = line;
  if (std::optional<Source> source = ParsePlace(TakeWord(rest))) {
    row.source = *std::move(source);
    line = rest;
  }
  TakeValues(line, row);
  if (row.values.empty() || TakeWord(line) != ":") return std::nullopt;
  row.address = TakeAddress(line);
  if (!row.address.has_value()) return std::nullopt;
  SetInstruction(line, row);
  return row;
}

std::optional<Row> ParseSummaryRow(absl::string_view line) {
  Row row;
  TakeValues(line, row);
  const absl::string_view place = TrimLeft(line);
  if (!row.in_percent || place.empty() || place[0] == ':') return std::nullopt;
  // Code without debug information is "??:0" or "work+31".
  row.source = ParsePlace(place).value_or(Source());
  return row;
}

void TakeValues(absl::string_view& line, Row& row) {
  while (row.values.size() < kMaxEvents) {
    absl::string_view rest = TrimLeft(line);
    const absl::string_view start = rest;
    const bool in_percent = TakeShape(rest, "*.99") || TakeShape(rest, "*,99");
    if (!in_percent && !TakeShape(rest, "*")) return;
    if (!rest.empty() && !IsBlank(rest[0]) && rest[0] != '|' && !absl::StartsWith(rest, kBar))
      return;
    const std::optional<Decimal> value = ParseDecimal(start.substr(0, start.size() - rest.size()));
    if (!value.has_value() || (!row.values.empty() && in_percent != row.in_percent)) return;
    row.in_percent = in_percent;
    row.values.push_back(value->ToDouble());
    line = rest;
  }
}

std::optional<uint64_t> TakeAddress(absl::string_view& line) {
  const absl::string_view rest = TrimLeft(line);
  const size_t size = rest.find_first_not_of("0123456789abcdef");
  if (size == 0 || size == rest.npos || rest[size] != ':') return std::nullopt;
  line = rest.substr(size + 1);
  return ParseAddress(rest.substr(0, size));
}

void SetInstruction(absl::string_view text, Row& row) {
  if (const size_t remark = text.rfind("// "); remark != text.npos) {
    if (std::optional<Source> source = ParsePlace(FirstWord(text.substr(remark + 3)))) {
      row.source = *std::move(source);
      text = text.substr(0, remark);
    }
  }
  row.instruction =
      absl::StrJoin(absl::StrSplit(text, absl::ByAnyChar(" \t"), absl::SkipEmpty()), " ");
}

absl::string_view WithoutScrollBar(absl::string_view line) {
  (void)(absl::ConsumeSuffix(&line, "▒") || absl::ConsumeSuffix(&line, "◆"));
  return TrimRight(line);
}

bool IsRule(absl::string_view line) { return absl::StartsWith(TrimLeft(line), "-----"); }

bool IsElision(absl::string_view line) {
  constexpr size_t kLongestElision = 16;
  line = TrimLeft(line);
  return line.size() <= kLongestElision &&
         (std::none_of(line.begin(), line.end(), absl::ascii_isalnum) ||
          absl::StrContains(absl::AsciiStrToLower(line), "snip"));
}

bool IsRemark(absl::string_view line) { return FirstWord(line) == ":"; }

std::optional<Symbol> ParseSymbol(absl::string_view line) {
  line = WithoutScrollBar(line);
  if (!absl::ConsumeSuffix(&line, ">:")) return std::nullopt;
  line = RemarkOf(line);
  const std::optional<uint64_t> address = ParseAddress(TakeWord(line));
  line = TrimLeft(line);
  if (!address.has_value() || !absl::ConsumePrefix(&line, "<") || line.empty()) return std::nullopt;
  return Symbol{*address, perf::WithoutOffset(line)};
}

std::optional<Source> ParseSource(absl::string_view line) {
  line = RemarkOf(line);
  const absl::string_view word = TakeWord(line);
  if (!line.empty() && FirstWord(line) != "(discriminator") return std::nullopt;
  return ParsePlace(word);
}

std::optional<Target> ParseTarget(absl::string_view instruction) {
  const size_t open = instruction.find(" <");
  if (open == instruction.npos || !absl::ConsumeSuffix(&instruction, ">")) return std::nullopt;
  const std::optional<uint64_t> address = ParseAddress(LastWord(instruction.substr(0, open)));
  const absl::string_view target = instruction.substr(open + 2);
  const absl::string_view name = perf::WithoutOffset(target);
  const std::optional<uint64_t> offset =
      name.size() == target.size() ? 0 : ParseAddress(target.substr(name.size() + 1));
  if (!address || !offset || *offset > *address || name.empty()) return std::nullopt;
  return Target{*address, {*address - *offset, name}};
}

}  // namespace profconv::perf_annotate
