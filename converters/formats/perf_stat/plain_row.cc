#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "converters/formats/perf_stat/row.h"
#include "converters/formats/perf_stat/vocabulary.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

constexpr int kMaxCommWords = 4;

// perf prints two decimals or six. No locale ends a whole number in a group of that size, so such
// a group is the fraction.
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

bool TakeValue(absl::string_view& line, Row& row) {
  absl::string_view rest = TrimLeft(line);
  if (TakeUncounted(rest)) {
    row.has_marks = true;
  } else {
    const absl::string_view start = rest;
    if (rest.empty() || !IsDigit(rest[0])) return false;
    TakeWord(rest);
    // Some locales group digits with blanks.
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

// Whether a value or a metric comes next, as after a place.
bool FollowsPlace(absl::string_view text) {
  Row unused;
  const absl::string_view word = FirstWord(text);
  return TakeValue(text, unused) || word == "#" || absl::StartsWith(word, "Topdown");
}

// Removes "comm-42", if the line starts so. The comm may hold blanks.
void TakeThread(absl::string_view& line, Row& row) {
  absl::string_view rest = line;
  for (int words = 0; words < kMaxCommWords && !TakeWord(rest).empty(); ++words) {
    const absl::string_view thread = Trim(line.substr(0, line.size() - rest.size()));
    if (thread.empty() || !IsDigit(thread.back())) continue;
    if (!FollowsPlace(rest) || !ParseThread(thread, row)) continue;
    line = rest;
    return;
  }
}

// Whether the first of two names is a unit, and not an event before its cgroup.
bool StartsWithUnit(absl::string_view first, absl::string_view second, const Row& row) {
  if (IsUnit(first)) return true;
  if (LooksLikeEvent(first) || second[0] == '/' || second[0] == '[') return false;
  const bool has_fraction = row.value.has_value() && row.value->billionths != 0;
  return has_fraction || second.back() == '/';  // As in "power/energy-pkg/".
}

// Whether the end of a row is a metric, which starts with a number, or has a percentage with
// decimals, as a share and the noise have.
bool IsPerfsRemark(absl::string_view remark) {
  absl::string_view metric = TrimLeft(remark.substr(1));
  if (remark[0] == '#' && (TakeShape(metric, "*.9") || TakeShape(metric, "*,9"))) return true;
  const size_t percent = remark.rfind('%');
  return percent != remark.npos && remark.substr(0, percent).find_first_of(".,") != remark.npos;
}

// Parses all that follows the value.
bool ParseNames(absl::string_view text, Row& row) {
  std::vector<absl::string_view> names;
  bool in_milliseconds = false;
  for (absl::string_view word = TakeWord(text); !word.empty(); word = TakeWord(text)) {
    if (word == "(msec)") {  // Before perf 4.19.
      in_milliseconds = true;
    } else if (word[0] == '#' || word[0] == '(' ||
               (word[0] == '[' && (word.size() == 1 || IsDigit(word[1])))) {
      row.has_marks |= IsPerfsRemark({word.data(), word.size() + text.size()});
      break;
    } else {
      names.push_back(word);
    }
  }
  Fields rest = names;
  if (rest.size() > 1 && StartsWithUnit(rest[0], rest[1], row)) {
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

}  // namespace

bool EndsInShare(absl::string_view line) {
  if (!absl::EndsWith(line, "%)") && !absl::EndsWith(line, "%]")) return false;
  const absl::string_view share = line.substr(line.find_last_of("([") + 1);
  return !absl::StrContains(share, "+-") && !absl::StrContains(share, "100.00%") &&
         !absl::StrContains(share, "100,00%");
}

void TakeIntervalAndPlace(absl::string_view& line, Row& row) {
  if (IsInterval(FirstWord(line))) row.interval = TakeWord(line);
  absl::string_view rest = line;
  const absl::string_view word = TakeWord(rest);
  if (ParseCpu(word, row)) {
    line = rest;
  } else if (IsPlace(word)) {
    row.place = word;
    line = rest;
    // The number of CPUs follows, except for an event with the term `percore`.
    if (IsDigits(TakeWord(rest)) && FollowsPlace(rest)) line = rest;
  } else if (!FollowsPlace(line)) {
    TakeThread(line, row);
  }
}

std::optional<Row> ParsePlainRow(absl::string_view line) {
  if (line.size() > kMaxRowBytes) return std::nullopt;
  Row row{.scaled = EndsInShare(line)};
  TakeIntervalAndPlace(line, row);
  if (!TakeValue(line, row) || !ParseNames(line, row)) return std::nullopt;
  return row;
}

}  // namespace profconv::perf_stat
