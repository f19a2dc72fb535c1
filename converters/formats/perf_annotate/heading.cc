#include "converters/formats/perf_annotate/heading.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv::perf_annotate {
namespace {

constexpr size_t kMaxSummaryLines = 256;
constexpr size_t kMaxBareHeadingLines = 10;

std::optional<Heading> FindTitle(LineReader& lines, size_t at) {
  std::optional<Title> title = ParseTitle(lines.Text(at));
  if (!title.has_value()) return std::nullopt;
  const absl::string_view next = lines.Text(at + 1);
  const bool wrapped = !absl::EndsWith(lines.Text(at), ")") && !IsRemark(next) &&
                       (absl::EndsWith(next, "period)") || absl::EndsWith(next, "hits)") ||
                        absl::EndsWith(next, "samples)"));
  if (wrapped) title = ParseTitle(absl::StrCat(lines.Text(at), " ", TrimLeft(next)));
  return Heading{*std::move(title), false, at + (wrapped ? 2 : 1)};
}

// -l puts the hottest source lines above the title. They repeat the weight of the rows.
std::optional<Heading> FindTitleAfterSummary(LineReader& lines, absl::string_view binary) {
  for (size_t at = 1; at < kMaxSummaryLines && lines.Peek(at) != nullptr; ++at) {
    const absl::string_view line = TrimLeft(lines.Text(at));
    if (line.empty() || line[0] == '-' || IsDigit(line[0]) || absl::StartsWith(line, "Nothing"))
      continue;
    std::optional<Heading> heading = FindTitle(lines, at);
    if (heading.has_value()) heading->title.binary = std::string(binary);
    return heading;
  }
  return std::nullopt;
}

// perf report's browser has the same first line, so only the column makes it a heading.
std::optional<Heading> FindBareHeading(LineReader& lines) {
  Heading heading{.bare = true};
  Title& title = heading.title;
  const bool has_event = ParseEventLine(lines.Text(), title);
  for (size_t at = 0; at < kMaxBareHeadingLines; ++at) {
    const absl::string_view line = TrimLeft(lines.Text(at));
    if (line.empty()) continue;
    if (ParseColumnLine(line, title)) {
      const bool has_symbol = ParseSymbol(line).has_value();
      if (title.function.empty() && !has_symbol && !absl::StrContains(line, "│")) break;
      heading.size = has_symbol ? at : at + 1;
      return heading;
    }
    title.global |= absl::StrContains(line, "ercent: global");
    if (has_event &&
        (at == 0 || absl::StrContains(line, "(approx.)") || absl::EndsWith(line, "period]")) &&
        !absl::StrContains(line, " /")) {
      continue;
    }
    if (!title.function.empty() && title.binary.empty() && absl::StartsWith(line, "/")) {
      title.binary = std::string(line);
    } else if (!title.function.empty() || !ParseFunctionLine(line, title)) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Heading> FindHeading(LineReader& lines) {
  absl::string_view line = TrimLeft(lines.Text());
  if (absl::ConsumePrefix(&line, "Sorted summary for file "))
    return FindTitleAfterSummary(lines, line);
  if (std::optional<Heading> heading = FindTitle(lines, 0)) return heading;
  // Most lines of a log end here.
  const auto is_column = [](absl::string_view text) {
    return absl::StartsWith(text, "Per") || absl::StartsWith(text, "Samples");
  };
  if (!is_column(line) && !is_column(TrimLeft(lines.Text(1)))) return std::nullopt;
  return FindBareHeading(lines);
}

}  // namespace profconv::perf_annotate
