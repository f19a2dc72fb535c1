#include "converters/formats/perf_annotate/heading.h"

#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/text/words.h"

namespace profconv::perf_annotate {
namespace {

// A summary has the lines above 0.5%, so 200 at most.
constexpr size_t kMaxSummaryLines = 256;
// Three lines, which mail may wrap, with empty lines between them.
constexpr size_t kMaxBareHeadingLines = 10;

bool EndsTitle(absl::string_view line) {
  return absl::EndsWith(line, "period)") || absl::EndsWith(line, "hits)") ||
         absl::EndsWith(line, "samples)");
}

std::optional<Heading> FindTitle(LineReader& lines, size_t at) {
  if (!ParseTitle(lines.Text(at)).has_value()) return std::nullopt;
  JoinedLines joined = JoinWrapped(lines, at, [](absl::string_view so_far, absl::string_view next) {
    return !EndsTitle(so_far) && !IsRemark(next) && !IsRule(next) && !ParseRow(next).has_value();
  });
  if (!EndsTitle(joined.text)) joined = {std::string(lines.Text(at))};
  return Heading{.title = ParseTitle(joined.text).value_or(Title()), .size = at + joined.count};
}

// Whether a line is the browser's or --stdio2's line for the function, and no prose with a path.
bool NamesFunction(absl::string_view line) {
  if (absl::StrContains(line, "[Percent:") || absl::StrContains(line, "() /")) return true;
  const absl::string_view name = TakeWord(line);
  if (line.empty()) return absl::EndsWith(name, "()");
  const absl::string_view binary = TakeWord(line);
  return line.empty() && (absl::StartsWith(binary, "/") || absl::StartsWith(binary, "[kernel"));
}

// What mail has wrapped off the line of the event or of the function.
bool IsRestOfHeading(absl::string_view line) {
  const bool ends_tag = absl::EndsWith(line, "period]") || absl::EndsWith(line, "hits]");
  if (ends_tag && line.find("[Percent:") > 0 && absl::StrContains(line, "[Percent:")) return false;
  return ends_tag || absl::StrContains(line, "(approx.)") || IsDigits(absl::StripSuffix(line, ","));
}

// Completes a heading at the line that names its column.
std::optional<Heading> EndAtColumn(Heading heading, LineReader& lines, size_t at) {
  const absl::string_view line = lines.Text(at);
  const bool has_symbol = ParseSymbol(line).has_value();
  // "Percent" or "Samples" may head any table.
  if (heading.title.function.empty() && !has_symbol &&
      FindEvidence(lines, at + 1).instructions == 0)
    return std::nullopt;
  heading.columns = {heading.title.column, IndentOf(line)};
  if (const size_t ipc = line.find("  IPC "); ipc != line.npos) heading.columns.values_end = ipc;
  heading.size = has_symbol ? at : at + 1;
  return heading;
}

// The name of the column stands in place of the first line's value. So there is none if the first
// instruction has samples, or if the browser was scrolled.
Heading EndWithoutColumn(Heading heading, LineReader& lines, size_t at) {
  heading.title.column = InferColumn(lines, at, heading.columns.indent);
  heading.columns.column = heading.title.column;
  heading.size = at;
  return heading;
}

// The browser of perf report has the same first line, so a column or an instruction must follow.
std::optional<Heading> FindBareHeading(LineReader& lines, size_t first) {
  Heading heading{.bare = true, .columns = {.indent = IndentOf(lines.Text(first))}};
  Title& title = heading.title;
  const bool has_event = ParseEventLine(TrimLeft(lines.Text(first)), title);
  for (size_t at = first; at < first + kMaxBareHeadingLines; ++at) {
    const absl::string_view line = WithoutScrollBar(TrimLeft(lines.Text(at)));
    title.global |= absl::StrContains(line, "ercent: global");
    if (line.empty() || (has_event && at == first)) continue;
    if (ParseColumnLine(line, title)) return EndAtColumn(std::move(heading), lines, at);
    if (at > first && IsRestOfHeading(line)) continue;
    if (at > first && !NamesFunction(line) && FindEvidence(lines, at).instructions > 0)
      return EndWithoutColumn(std::move(heading), lines, at);
    if (!title.function.empty() && title.binary.empty() && (line[0] == '/' || line[0] == '[')) {
      title.binary = std::string(TrimRight(line.substr(0, line.find("[Percent:"))));
    } else if (has_event && !title.function.empty() && !IsBoundary(line) && !IsDigit(line[0]) &&
               !absl::StartsWith(line, "Samples:")) {
      heading.strays.push_back(at);
    } else if (!title.function.empty() || !(has_event || NamesFunction(line)) ||
               !ParseFunctionLine(line, title)) {
      break;
    }
  }
  return std::nullopt;
}

std::optional<Heading> FindHeadingAt(LineReader& lines, size_t at) {
  std::optional<Heading> heading = FindTitle(lines, at);
  return heading.has_value() ? heading : FindBareHeading(lines, at);
}

std::optional<Heading> FindHeadingAfterSummary(LineReader& lines, absl::string_view binary) {
  std::vector<Row> summary;
  size_t at = 1;
  for (; at < kMaxSummaryLines && lines.Peek(at) != nullptr; ++at) {
    const absl::string_view line = TrimLeft(lines.Text(at));
    if (line.empty() || IsRule(line) || absl::StartsWith(line, "Nothing higher")) continue;
    std::optional<Row> row = ParseSummaryRow(line);
    if (!row.has_value() || (!summary.empty() && row->values.size() != summary[0].values.size()))
      break;
    row->line = lines.Peek(at)->number;
    summary.push_back(*std::move(row));
  }
  std::optional<Heading> heading = FindHeadingAt(lines, at);
  if (!heading.has_value() && summary.empty()) return std::nullopt;
  if (!heading.has_value()) heading = Heading{.size = at};
  heading->title.binary = std::string(binary);
  heading->summary = std::move(summary);
  return heading;
}

}  // namespace

std::optional<Heading> FindHeading(LineReader& lines) {
  absl::string_view line = TrimLeft(lines.Text());
  if (absl::ConsumePrefix(&line, "Sorted summary for file "))
    return FindHeadingAfterSummary(lines, line);
  return FindHeadingAt(lines, 0);
}

void AddTitleFromGap(const Gap& gap, int64_t current_line, Title& title) {
  const bool is_adjacent = gap.other_lines > 0 && gap.last_number + 1 == current_line;
  if (title.function.empty() && is_adjacent && NamesFunction(gap.last))
    ParseFunctionLine(gap.last, title);
}

}  // namespace profconv::perf_annotate
