#include "converters/formats/perf_stat/layout.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

// "# 0.30 stalled cycles per insn", or "TopdownL1 (cpu_core) # 21.3 % tma_retiring".
bool IsPlainMetric(absl::string_view line) {
  Row unused;
  TakeIntervalAndPlace(line, unused);
  absl::string_view word = TakeWord(line);
  if (!word.empty() && IsLetter(word[0])) word = TakeWord(line);  // The name of a group.
  if (absl::StartsWith(word, "(")) word = TakeWord(line);
  const absl::string_view value = absl::StripSuffix(FirstWord(line), "%");
  return word == "#" && (ParseDecimal(value).has_value() || absl::EndsWith(value, "nan"));
}

bool IsJsonMetric(absl::string_view line) {
  Row unused;
  const std::optional<Members> members = ParseMembers(line, unused);
  return members.has_value() && !absl::StrContains(line, "\"counter-value\"") &&
         (members->empty() || absl::StrContains(line, "\"metric"));
}

}  // namespace

Layout Layout::Of(absl::string_view line) {
  if (absl::StartsWith(TrimLeft(line), "{")) return {.is_json = true};
  return {.separator = std::string(FindSeparator(line))};
}

std::optional<Row> Layout::ParseRow(absl::string_view line) const {
  if (is_json) return ParseJsonRow(line);
  return is_plain() ? ParsePlainRow(line) : ParseSeparatedRow(line, separator);
}

bool Layout::IsMetric(absl::string_view line) const {
  if (is_json) return IsJsonMetric(line);
  if (is_plain()) return IsPlainMetric(line);
  // The fields of the counter are empty.
  return absl::StrContains(line, absl::StrCat(separator, separator, separator)) && !ParseRow(line);
}

}  // namespace profconv::perf_stat
