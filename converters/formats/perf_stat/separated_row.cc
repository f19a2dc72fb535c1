#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "converters/formats/perf_stat/row.h"
#include "converters/formats/perf_stat/vocabulary.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

// The noise may stand before the runtime, and a decimal comma makes two fields of the noise.
constexpr size_t kMaxFieldsToRuntime = 4;
constexpr size_t kLongestSeparator = 3;

bool TakeValueField(Fields& fields, Row& row) {
  if (fields.size() < 2) return false;
  absl::string_view value = fields[0];
  fields.remove_prefix(1);
  if (value == "<not" && fields.size() > 1) {  // The separator is a blank.
    fields.remove_prefix(1);
    return row.has_marks = true;
  }
  if (TakeUncounted(value)) return row.has_marks = value.empty();
  if (value.empty() || !IsDigit(value[0])) return false;
  row.value = ParseDecimal(value);
  // With -x, in a locale that has a decimal comma.
  if (IsDigits(value) && fields.size() > 2 && IsDigits(fields[0])) {
    row.value = ParseDecimal(absl::StrCat(value, ".", fields[0]));
    fields.remove_prefix(1);
  }
  return row.value.has_value();
}

// perf does not quote a separator inside an event: cpu/event=0x3c,umask=0/ or sched:sched_switch.
void TakeEventFields(Fields& fields, absl::string_view separator, Row& row) {
  const auto goes_on = [&] {
    if (separator == ":" && !fields[0].empty() && IsLetter(fields[0][0])) return true;
    return std::count(row.event.begin(), row.event.end(), '/') % 2 == 1;
  };
  do {
    absl::StrAppend(&row.event, row.event.empty() ? "" : separator, fields[0]);
    fields.remove_prefix(1);
  } while (!fields.empty() && goes_on());
}

// The fields after the event.
void ParseRuntime(Fields fields, Row& row) {
  if (!fields.empty() && !fields[0].empty() && !IsDigit(fields[0][0])) {
    row.cgroup = fields[0];
    fields.remove_prefix(1);
  }
  for (size_t i = 0; i + 1 < fields.size() && i < kMaxFieldsToRuntime; ++i) {
    if (!IsDigits(fields[i]) || absl::EndsWith(fields[i + 1], "%")) continue;
    const std::optional<Decimal> share = ParseDecimal(fields[i + 1]);
    if (!share.has_value() || share->whole > 100) continue;
    row.scaled = share->whole < 100;
    // Any table may have a count and a fraction, so the names must fit too.
    row.has_marks |= (HasShape(fields[i + 1], "*.99") || HasShape(fields[i + 1], "*,99")) &&
                     (row.unit.empty() || IsUnit(row.unit)) &&
                     (!row.scaled || LooksLikeEvent(row.event));
    return;
  }
}

// Whether a line has a number with two decimals, as the share is. Most lines of a log have none.
bool HasTwoDecimals(absl::string_view line) {
  for (size_t at = line.find_first_of(".,"); at != line.npos;
       at = line.find_first_of(".,", at + 1)) {
    absl::string_view rest = line.substr(at + 1);
    if (TakeShape(rest, "99") && !TakeShape(rest, "9")) return true;
  }
  return false;
}

// Whatever follows the first field. Such a separator is unusual, so the row must prove it.
absl::string_view FindUnusualSeparator(absl::string_view line) {
  if (!HasTwoDecimals(line)) return {};
  absl::string_view rest = line;
  if (!TakeUncounted(rest)) {
    while (!rest.empty() && (absl::ascii_isalnum(rest[0]) || absl::StrContains(".-_", rest[0])))
      rest.remove_prefix(1);
  }
  for (size_t size = 1; size <= std::min(rest.size(), kLongestSeparator); ++size) {
    if (absl::ascii_isalnum(rest[size - 1])) break;
    const std::optional<Row> row = ParseSeparatedRow(line, rest.substr(0, size));
    if (row.has_value() && row->has_marks) return rest.substr(0, size);
  }
  return {};
}

}  // namespace

std::vector<absl::string_view> SplitFields(absl::string_view line, absl::string_view separator) {
  if (separator == " ") line = TrimLeft(line);
  std::vector<absl::string_view> fields = absl::StrSplit(line, absl::ByString(separator));
  for (absl::string_view& field : fields) field = TrimCell(field);
  return fields;
}

void TakeIntervalAndPlace(Fields& fields, Row& row) {
  if (!fields.empty() && IsInterval(fields[0])) {
    row.interval = fields[0];
    fields.remove_prefix(1);
  }
  if (fields.size() > 3 && IsPlace(fields[0])) {
    row.place = fields[0];
    // An event with the term `percore` has no number of CPUs. Its unit follows the next field.
    const bool has_cpus = IsDigits(fields[1]) && !fields[2].empty() && !IsLetter(fields[2][0]);
    fields.remove_prefix(has_cpus ? 2 : 1);
  } else if (fields.size() > 2 && (ParseCpu(fields[0], row) || ParseThread(fields[0], row))) {
    fields.remove_prefix(1);
  }
}

std::optional<Row> ParseSeparatedRow(absl::string_view line, absl::string_view separator) {
  if (line.size() > kMaxRowBytes) return std::nullopt;
  const std::vector<absl::string_view> all = SplitFields(line, separator);
  Fields fields = all;
  Row row;
  TakeIntervalAndPlace(fields, row);
  if (!TakeValueField(fields, row)) return std::nullopt;
  // There is no unit before perf 3.14.
  if (fields.size() > 1 && !IsCommonEvent(fields[0])) {
    row.unit = fields[0];
    fields.remove_prefix(1);
  }
  if (fields[0].empty() || !IsLetter(fields[0][0]) ||
      !(IsUnit(row.unit) || std::all_of(row.unit.begin(), row.unit.end(), IsLetter))) {
    return std::nullopt;
  }
  TakeEventFields(fields, separator, row);
  ParseRuntime(fields, row);
  return row;
}

absl::string_view FindSeparator(absl::string_view line) {
  line = TrimLeft(line);
  const std::optional<Row> plain = ParsePlainRow(line);
  for (const absl::string_view separator : {";", "|", "\t", ","}) {
    const size_t end = line.find(separator);
    // Every first field ends in one of these, and few lines of a log get past this test.
    if (end == line.npos || end == 0 || !absl::StrContains("0123456789>\"", line[end - 1]))
      continue;
    const std::optional<Row> row = ParseSeparatedRow(line, separator);
    // A tab may as well stand for the padding of a plain row.
    if (row.has_value()) return row->has_marks || !plain.has_value() ? separator : "";
  }
  return plain.has_value() ? "" : FindUnusualSeparator(line);
}

}  // namespace profconv::perf_stat
