#include "converters/formats/perf_stat/row.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

constexpr size_t kMaxRowBytes = 2048;
constexpr int kMaxCommWords = 4;

using Fields = absl::Span<const absl::string_view>;

bool HasShape(absl::string_view word, absl::string_view shape) {
  return TakeShape(word, shape) && word.empty();
}

bool IsInterval(absl::string_view word) {
  return HasShape(word, "*.999999999") || word == "summary";
}

// A socket, die, core, cache or node, which is followed by its number of CPUs.
bool IsPlace(absl::string_view word) {
  return (TakeShape(word, "S*") || TakeShape(word, "N*")) && (word.empty() || word[0] == '-');
}

bool ParseCpu(absl::string_view word, Row& row) {
  if (!HasShape(word, "CPU*")) return false;
  row.cpu = word.substr(3);
  return true;
}

bool ParseThread(absl::string_view text, Row& row) {
  const size_t dash = text.rfind('-');
  if (dash == text.npos || dash == 0 || !IsDigits(text.substr(dash + 1))) return false;
  row.comm = text.substr(0, dash);
  row.tid = text.substr(dash + 1);
  return true;
}

// perf prints two decimals or six, and no locale groups digits so at the end of a number.
std::optional<Decimal> ParseGrouped(absl::string_view text) {
  if (text.empty() || !IsDigit(text.front()) || !IsDigit(text.back())) return std::nullopt;
  const std::string marked = absl::StrReplaceAll(
      text, {{"\u00a0", "'"}, {"\u202f", "'"}, {"\u2009", "'"}, {"\u2019", "'"}, {" ", "'"}});
  const std::vector<absl::string_view> groups = absl::StrSplit(marked, absl::ByAnyChar(",.'"));
  const size_t last = groups.back().size();
  const bool fraction = groups.size() > 1 && marked[marked.size() - last - 1] != '\'' &&
                        (last <= 2 || last >= 5 || groups[0] == "0");
  const size_t whole = groups.size() - (fraction ? 1 : 0);
  std::string plain;
  for (size_t i = 0; i < groups.size(); ++i) {
    const size_t size = groups[i].size();
    const bool fits = whole == 1 || i >= whole ||
                      (size <= 4 && size >= (i == 0          ? 1
                                             : i + 1 < whole ? 2
                                                             : 3));
    if (!IsDigits(groups[i]) || !fits) return std::nullopt;
    absl::StrAppend(&plain, i == whole ? "." : "", groups[i]);
  }
  return ParseDecimal(plain);
}

bool TakeUncounted(absl::string_view& text) {
  return absl::ConsumePrefix(&text, "<not counted>") ||
         absl::ConsumePrefix(&text, "<not supported>");
}

bool TakeValue(absl::string_view& line, Row& row) {
  absl::string_view rest = TrimLeft(line);
  if (TakeUncounted(rest)) {
    row.telling = true;
  } else {
    const absl::string_view start = rest;
    if (rest.empty() || !IsDigit(rest[0])) return false;
    TakeWord(rest);
    // Where blanks group the digits.
    while (absl::StartsWith(rest, " ") && rest.size() > 1 && IsDigit(rest[1]) &&
           (HasShape(FirstWord(rest), "999") || HasShape(FirstWord(rest), "999,*") ||
            HasShape(FirstWord(rest), "999.*"))) {
      TakeWord(rest);
    }
    row.value = ParseGrouped(start.substr(0, start.size() - rest.size()));
    if (!row.value.has_value()) return false;
  }
  line = rest;
  return true;
}

// Removes all up to the event or its unit.
bool TakePlaceAndValue(absl::string_view& line, Row& row) {
  absl::string_view rest = line;
  const absl::string_view word = TakeWord(rest);
  if (ParseCpu(word, row)) {
    line = rest;
  } else if (IsPlace(word) && IsDigits(TakeWord(rest))) {
    row.place = word;
    line = rest;
  }
  if (TakeValue(line, row)) return true;
  rest = line;
  for (int words = 0; words < kMaxCommWords && !TakeWord(rest).empty(); ++words) {
    if (!ParseThread(Trim(line.substr(0, line.size() - rest.size())), row)) continue;
    if (!TakeValue(rest, row)) continue;
    line = rest;
    return true;
  }
  return false;
}

bool IsUnit(absl::string_view word) {
  constexpr absl::string_view kUnits[] = {"msec",  "ns",     "us",  "ms", "Joules",
                                          "Watts", "mWatts", "MiB", "MB", "Bytes",
                                          "bytes", "C",      "M",   "MHz"};
  return std::find(std::begin(kUnits), std::end(kUnits), word) != std::end(kUnits);
}

// "(49.80%)", "[49.80%]" or "(scaled from 49.80%)", but not the noise, "( +- 0.50% )".
bool EndsInShare(absl::string_view line) {
  return (absl::EndsWith(line, "%)") || absl::EndsWith(line, "%]")) &&
         !absl::StrContains(line.substr(line.find_last_of("([") + 1), "+-") &&
         !absl::StrContains(line, "100.00%") && !absl::StrContains(line, "100,00%");
}

// All after the value.
bool ParseNames(absl::string_view text, Row& row) {
  std::vector<absl::string_view> names;
  bool in_milliseconds = false;
  for (absl::string_view word = TakeWord(text); !word.empty(); word = TakeWord(text)) {
    if (word == "(msec)") {  // Before perf 4.19.
      in_milliseconds = true;
    } else if (word[0] == '#' || word[0] == '(' ||
               (word[0] == '[' && (word.size() == 1 || IsDigit(word[1])))) {
      row.telling |= word[0] == '#' || absl::StrContains(word, '%') || absl::StrContains(text, '%');
      break;
    } else {
      names.push_back(word);
    }
  }
  Fields rest = names;
  const bool has_fraction = row.value.has_value() && row.value->billionths != 0;
  if (rest.size() > 1 &&
      (IsUnit(rest[0]) || (has_fraction && absl::StrContains(rest[1], '/') && rest[1][0] != '/' &&
                           !absl::StrContains(rest[0], '-')))) {
    row.unit = rest[0];
    rest.remove_prefix(1);
  }
  if (in_milliseconds) row.unit = "msec";
  if (rest.empty() || rest.size() > 2 || !(IsLetter(rest[0][0]) || rest[0][0] == '_')) return false;
  row.event = std::string(rest[0]);
  if (rest.size() == 2 && (rest[1][0] == '[' || rest[0] == "raw")) {  // "[cpu_core]", "raw 0x1a8"
    absl::StrAppend(&row.event, " ", rest[1]);
  } else if (rest.size() == 2) {
    row.cgroup = rest[1];
  }
  return true;
}

// Removes the fields before the unit.
bool TakePlaceAndValue(Fields& fields, Row& row) {
  if (IsInterval(fields[0])) {
    row.interval = fields[0];
    fields.remove_prefix(1);
  }
  if (fields.size() > 3 && IsPlace(fields[0]) && IsDigits(fields[1])) {
    row.place = fields[0];
    fields.remove_prefix(2);
  } else if (fields.size() > 2 && (ParseCpu(fields[0], row) || ParseThread(fields[0], row))) {
    fields.remove_prefix(1);
  }
  if (fields.size() < 2) return false;
  absl::string_view value = fields[0];
  fields.remove_prefix(1);
  if (TakeUncounted(value)) return row.telling = value.empty();
  if (value.empty() || !IsDigit(value[0])) return false;
  row.value = ParseDecimal(value);
  // -x, in a locale with a decimal comma.
  if (IsDigits(value) && fields.size() > 2 && IsDigits(fields[0])) {
    row.value = ParseDecimal(absl::StrCat(value, ".", fields[0]));
    fields.remove_prefix(1);
  }
  return row.value.has_value();
}

// The fields after the event.
void ParseRuntime(Fields fields, Row& row) {
  if (!fields.empty() && !fields[0].empty() && !IsDigit(fields[0][0])) {
    row.cgroup = fields[0];
    fields.remove_prefix(1);
  }
  for (size_t i = 0; i + 1 < fields.size() && i < 4; ++i) {
    if (!IsDigits(fields[i]) || absl::EndsWith(fields[i + 1], "%")) continue;
    const std::optional<Decimal> share = ParseDecimal(fields[i + 1]);
    if (!share.has_value() || share->whole > 100) continue;
    row.telling |= !IsDigits(fields[i + 1]);
    row.scaled = share->whole < 100;
    return;
  }
}

}  // namespace

std::optional<Row> ParsePlainRow(absl::string_view line) {
  if (line.size() > kMaxRowBytes) return std::nullopt;
  Row row{.scaled = EndsInShare(line)};
  if (IsInterval(FirstWord(line))) row.interval = TakeWord(line);
  if (!TakePlaceAndValue(line, row) || !ParseNames(line, row)) return std::nullopt;
  return row;
}

std::optional<Row> ParseSeparatedRow(absl::string_view line, char separator) {
  if (line.size() > kMaxRowBytes) return std::nullopt;
  std::vector<absl::string_view> all = absl::StrSplit(line, separator);
  for (absl::string_view& field : all) field = TrimCell(field);
  Fields fields = all;
  Row row;
  if (fields.empty() || !TakePlaceAndValue(fields, row)) return std::nullopt;
  // There is no unit before perf 3.14.
  if (fields.size() > 1 && !IsCommonEvent(fields[0])) {
    row.unit = fields[0];
    fields.remove_prefix(1);
  }
  if (fields[0].empty() || !IsLetter(fields[0][0]) ||
      !std::all_of(row.unit.begin(), row.unit.end(), IsLetter)) {
    return std::nullopt;
  }
  // Nothing quotes the commas in cpu/event=0x3c,umask=0/.
  do {
    absl::StrAppend(&row.event, row.event.empty() ? "" : std::string(1, separator), fields[0]);
    fields.remove_prefix(1);
  } while (!fields.empty() && std::count(row.event.begin(), row.event.end(), '/') % 2 == 1);
  ParseRuntime(fields, row);
  return row;
}

std::optional<char> FindSeparator(absl::string_view line) {
  line = TrimLeft(line);
  for (const char separator : {';', '|', '\t', ','}) {
    const size_t end = line.find(separator);
    // Every first field ends so, and few lines of a log get past this.
    if (end == line.npos || end == 0 || !absl::StrContains("0123456789>\"", line[end - 1]))
      continue;
    if (ParseSeparatedRow(line, separator).has_value()) return separator;
  }
  return std::nullopt;
}

bool IsMetric(absl::string_view line, std::optional<char> separator) {
  if (separator.has_value())
    return absl::StrContains(line, std::string(3, *separator)) &&
           !ParseSeparatedRow(line, *separator);
  if (IsInterval(FirstWord(line))) TakeWord(line);
  Row unused;
  absl::string_view word = TakeWord(line);
  if (IsPlace(word)) TakeWord(line);
  if (IsPlace(word) || ParseCpu(word, unused) || ParseThread(word, unused)) word = TakeWord(line);
  return word == "#" && ParseDecimal(absl::StripSuffix(FirstWord(line), "%")).has_value();
}

bool IsCommonEvent(absl::string_view event) {
  constexpr absl::string_view kEvents[] = {"task-clock",
                                           "task-clock-msecs",
                                           "cpu-clock",
                                           "context-switches",
                                           "cpu-migrations",
                                           "page-faults",
                                           "minor-faults",
                                           "major-faults",
                                           "cycles",
                                           "cpu-cycles",
                                           "ref-cycles",
                                           "instructions",
                                           "branches",
                                           "branch-instructions",
                                           "branch-misses",
                                           "cache-references",
                                           "cache-misses",
                                           "duration_time",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "L1-dcache-loads",
                                           "L1-dcache-load-misses",
                                           "LLC-loads",
                                           "LLC-load-misses"};
  if (absl::StartsWith(event, "cpu_")) event.remove_prefix(event.find('/') + 1);
  event = event.substr(0, event.find_first_of(":/"));
  return std::find(std::begin(kEvents), std::end(kEvents), event) != std::end(kEvents);
}

}  // namespace profconv::perf_stat
