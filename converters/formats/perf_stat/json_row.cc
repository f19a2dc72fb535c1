#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/formats/perf_stat/row.h"
#include "converters/formats/perf_stat/vocabulary.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

// Removes a text in quotes, and returns it without them.
std::optional<absl::string_view> TakeQuoted(absl::string_view& text) {
  const size_t close = text.find('"', 1);
  if (!absl::StartsWith(text, "\"") || close == text.npos) return std::nullopt;
  const absl::string_view inside = text.substr(1, close - 1);
  text.remove_prefix(close + 1);
  return inside;
}

// A number has no quotes, and in some locales it has a decimal comma.
std::optional<absl::string_view> TakeJsonValue(absl::string_view& text) {
  if (absl::StartsWith(text, "\"")) return TakeQuoted(text);
  const size_t end = std::min(text.find_first_of(" \"}"), text.size());
  const absl::string_view number = absl::StripSuffix(text.substr(0, end), ",");
  text.remove_prefix(end);
  return number;
}

// Whether this member says when or where the line's values were counted.
bool ParsePlaceMember(absl::string_view key, absl::string_view value, Row& row) {
  if (key == "interval") {
    row.interval = value;
  } else if (key == "cpu") {
    row.cpu = value;
  } else if (key == "cgroup") {
    row.cgroup = value;
  } else if (key == "thread") {
    if (!ParseThread(value, row)) row.comm = value;
  } else if (IsPlace(value) && key != "event") {
    row.place = value;
  } else {
    return key == "aggregate-number" || key == "counters";
  }
  return true;
}

}  // namespace

std::optional<Members> ParseMembers(absl::string_view line, Row& row) {
  line = TrimLeft(line);
  // A further metric lacks its opening brace in perf 6.0 to 6.3.
  if (!absl::ConsumePrefix(&line, "{") && !absl::StartsWith(line, "\"metric-")) return std::nullopt;
  Members members;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(" ,{"), line.size()));
    if (line == "}") return members;
    const std::optional<absl::string_view> key = TakeQuoted(line);
    line = TrimLeft(line);
    if (!key.has_value() || !absl::ConsumePrefix(&line, ":")) return std::nullopt;
    line = TrimLeft(line);
    const std::optional<absl::string_view> value = TakeJsonValue(line);
    if (!value.has_value()) return std::nullopt;
    if (!ParsePlaceMember(*key, *value, row)) members.emplace_back(*key, *value);
    if (*key == "pcnt-running" && (line.empty() || line == ",")) return members;
  }
}

std::optional<Row> ParseJsonRow(absl::string_view line) {
  Row row;
  const std::optional<Members> members = ParseMembers(line, row);
  if (!members.has_value()) return std::nullopt;
  for (auto [key, value] : *members) {
    if (key == "counter-value") {
      row.value = ParseDecimal(value);
      row.has_marks = row.value.has_value() ? IsDigit(value[0]) : TakeUncounted(value);
    } else if (key == "unit") {
      row.unit = value;
    } else if (key == "event") {
      row.event = std::string(value);
    } else if (key == "pcnt-running") {
      row.scaled = !absl::StartsWith(value, "100");
    }
  }
  if (!row.has_marks || row.event.empty()) return std::nullopt;
  return row;
}

}  // namespace profconv::perf_stat
