#include "converters/formats/perf_kvm_stat/grammar.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_kvm_stat {
namespace {

// s390 has keys such as "Host interruption".
constexpr int kMaxKeyWords = 6;

// "4.50us" as nanoseconds.
std::optional<int64_t> ParseMicroseconds(absl::string_view word) {
  if (!absl::ConsumeSuffix(&word, "us") || absl::StartsWith(word, "-")) return std::nullopt;
  const std::optional<Decimal> number = ParseDecimal(word);
  if (!number.has_value() || number->whole > INT64_MAX / 1000 - 1) return std::nullopt;
  return number->whole * 1000 + number->billionths / 1'000'000;
}

// Removes the key, and leaves the count and its percentage in front.
std::optional<absl::string_view> TakeKey(absl::string_view& line) {
  absl::string_view rest = line;
  for (int words = 0; words < kMaxKeyWords && !TakeWord(rest).empty(); ++words) {
    absl::string_view figures = rest;
    if (!IsDigits(TakeWord(figures)) || !ParsePercent(TakeWord(figures)).has_value()) continue;
    const absl::string_view key = Trim(line.substr(0, line.size() - rest.size()));
    line = rest;
    return key;
  }
  return std::nullopt;
}

bool ParseClassicTimes(absl::string_view text, Row& row) {
  std::vector<int64_t> times;
  while (const std::optional<int64_t> time = ParseMicroseconds(TakeWord(text)))
    times.push_back(*time);
  if (times.size() != 1 && times.size() != 3) return false;
  row.mean = times.back();
  if (times.size() == 3) {
    row.min = times[0];
    row.max = times[1];
  }
  return true;
}

bool ParseBrowserTimes(absl::string_view text, Row& row) {
  row.max = ParseCount(TakeWord(text));
  row.min = ParseCount(TakeWord(text));
  // The scroll bar may touch the last column.
  const absl::string_view last = FirstWord(text);
  const std::optional<int64_t> mean = ParseCount(last.substr(0, last.find('\xe2')));
  row.mean = mean.value_or(0);
  return row.max && row.min && mean;
}

}  // namespace

bool IsOpening(absl::string_view line) {
  line = TrimLeft(line);
  return absl::StartsWith(line, "KVM event statistics (") ||
         (absl::StartsWith(line, "Analyze events for ") && absl::StrContains(line, "VCPU"));
}

bool IsTitles(absl::string_view line) {
  return absl::StrContains(line, " Time%") &&
         (absl::StrContains(line, " Samples% ") || absl::StrContains(line, " Sample% "));
}

bool StartsRow(absl::string_view line) {
  return absl::StrContains(line, '%') && TakeKey(line).has_value();
}

bool IsRowEnd(absl::string_view line) {
  if (line.empty()) return false;
  while (!line.empty()) {
    absl::string_view word = TakeWord(line);
    absl::ConsumePrefix(&word, "+-");
    const bool fits = word.empty() || word == "(" || word == ")" || IsDigits(word) ||
                      ParsePercent(word) || ParseMicroseconds(word);
    if (!fits) return false;
  }
  return true;
}

std::optional<Row> ParseRow(absl::string_view line) {
  const std::optional<absl::string_view> key = TakeKey(line);
  if (!key.has_value()) return std::nullopt;
  Row row;
  const std::optional<int64_t> samples = ParseCount(TakeWord(line));
  row.sample_percent = ParsePercent(TakeWord(line)).value_or(0);
  row.time = ParseCount(FirstWord(line));
  if (row.time.has_value()) TakeWord(line);
  const std::optional<double> time_percent = ParsePercent(TakeWord(line));
  if (!samples || !time_percent || *time_percent > 100 || row.sample_percent > 100)
    return std::nullopt;
  if (!(row.time ? ParseBrowserTimes(line, row) : ParseClassicTimes(line, row)))
    return std::nullopt;
  row.key = std::string(*key);
  row.samples = *samples;
  row.time_percent = *time_percent;
  return row;
}

std::optional<Totals> ParseTotals(absl::string_view line) {
  line = TrimLeft(line);
  if (!absl::ConsumePrefix(&line, "Total Samples:")) return std::nullopt;
  const size_t comma = line.find(',');
  const std::optional<int64_t> samples = ParseCount(Trim(line.substr(0, comma)));
  if (comma == line.npos || !samples.has_value()) return std::nullopt;
  const absl::string_view time = FirstWord(line.substr(line.rfind(':') + 1));
  return Totals{*samples, ParseMicroseconds(absl::StripSuffix(time, "."))};
}

std::optional<int64_t> ParseLost(absl::string_view line) {
  line = TrimLeft(line);
  return absl::ConsumePrefix(&line, "Lost events:") ? ParseCount(TrimLeft(line)) : std::nullopt;
}

}  // namespace profconv::perf_kvm_stat
