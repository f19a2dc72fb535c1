#include "converters/formats/perf_stat/detect.h"

#include "absl/strings/match.h"
#include "converters/formats/perf_stat/framing.h"
#include "converters/formats/perf_stat/layout.h"
#include "converters/formats/perf_stat/metric_table.h"
#include "converters/formats/perf_stat/vocabulary.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

constexpr size_t kLongestComm = 15;
constexpr size_t kLongestKey = 64;  // Of -j. With --metric-only, a key is the name of a metric.
// How far below a doubtful row the proof may stand.
constexpr size_t kMaxLinesToProof = 16;
// Prose such as "3 cycles" has smaller numbers.
constexpr int64_t kLeastTypicalCount = 1000;

// Whether a line starts with "comm-42", as with --per-thread.
bool StartsWithThread(absl::string_view line) {
  const absl::string_view start = line.substr(0, kLongestComm + 1);
  for (size_t dash = start.find('-'); dash != start.npos; dash = start.find('-', dash + 1)) {
    if (dash + 1 < line.size() && IsDigit(line[dash + 1])) return true;
  }
  return false;
}

// The heading of --metric-only with -x ends in its separator.
bool MayHeadMetrics(absl::string_view line) {
  return (line.back() == ',' || line.back() == ';') && NamesOwnMetric(line);
}

bool IsProof(const Row& row, const Layout& layout) {
  if (!row.value.has_value()) return true;
  return row.has_marks && (!layout.is_plain() || IsCommonEvent(row.event));
}

// Two rows of which neither is proof by itself.
bool AreProof(const Row& first, const Row& second, const Layout& layout) {
  if (layout.is_plain() && first.cgroup.empty() != second.cgroup.empty()) return false;
  if (!first.interval.empty() && !second.interval.empty() && first.cgroup.empty()) return true;
  if (first.has_marks && second.has_marks && LooksLikeEvent(first.event)) return true;
  const auto is_typical = [](const Row& row) {
    return row.event.find_first_of("-:/") != std::string::npos || !row.cpu.empty() ||
           !row.place.empty() || row.value.value_or(Decimal{}).whole >= kLeastTypicalCount;
  };
  return IsCommonEvent(first.event) && IsCommonEvent(second.event) &&
         (is_typical(first) || is_typical(second));
}

// Whether the rows from the current line on lead to a proof, or to the time elapsed.
bool LeadsToProof(LineReader& lines, Row previous, const Layout& layout) {
  for (size_t ahead = 1; ahead <= kMaxLinesToProof; ++ahead) {
    const absl::string_view line = lines.Text(ahead);
    if (line.empty() || layout.IsMetric(line)) continue;
    if (IsFooter(line)) return absl::StrContains(line, "time elapsed");
    std::optional<Row> row = layout.ParseRow(line);
    if (!row.has_value()) return false;
    if (IsProof(*row, layout) || AreProof(previous, *row, layout)) return true;
    previous = *std::move(row);
  }
  return false;
}

}  // namespace

bool MayStart(absl::string_view line) {
  if (IsDigit(line[0])) {  // A number, but no date, time of day or IP address.
    return !TakeShape(line, "9999-99-") && !TakeShape(line, "9999/99/") &&
           !TakeShape(line, "99:99:") &&
           (TakeShape(line, "*.999.999.999") || !TakeShape(line, "*.*.*.*"));
  }
  switch (line[0]) {
    case '{':  // perf has a blank before the colon.
      return absl::StrContains(line.substr(0, kLongestKey), "\" : ") ||
             absl::StartsWith(line, "{\"counter-value\"");
    case '"':  // A spreadsheet has quoted the fields.
      line = TrimLeft(line.substr(1));
      return !line.empty() && (IsDigit(line[0]) || absl::StrContains("<CSN", line[0]));
    case '<':
      return absl::StartsWith(line, "<not ");
    case '#':
      return absl::StartsWith(TrimLeft(line.substr(1)), "time ");
    default:
      return TakeShape(line, "CPU9") || TakeShape(line, "S9") || TakeShape(line, "N9") ||
             absl::StartsWith(line, "Performance ") || absl::StartsWith(line, "summary") ||
             MayHeadMetrics(line) || StartsWithThread(line);
  }
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = lines.Text();
  if (ParseTitle(line).has_value()) return Match::kCertain;
  if (MetricTable::StartingAt(lines, /*under_title=*/false).has_value()) return Match::kLikely;
  const Layout layout = Layout::Of(line);
  const std::optional<Row> row = layout.ParseRow(line);
  if (!row.has_value() || IsFooter(line)) return Match::kNo;
  if (IsProof(*row, layout)) return Match::kLikely;
  const bool may_be_row = row->has_marks || !row->interval.empty() || LooksLikeEvent(row->event);
  if (may_be_row && LeadsToProof(lines, *row, layout)) return Match::kLikely;
  return row->has_marks || IsCommonEvent(row->event) ? Match::kPossible : Match::kNo;
}

}  // namespace profconv::perf_stat
