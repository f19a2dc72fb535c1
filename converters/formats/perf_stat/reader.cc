// Reads the counters of `perf stat`. Each event is a sample type, and the one frame is what was
// measured.
//
// clang-format off
//    Performance counter stats for './demo':
//
//                80.06 msec task-clock      #    0.899 CPUs utilized
//            1,204,331      cycles          #    3.922 GHz             (49.80%)
//        <not counted>      instructions
//                        TopdownL1          #     21.3 %  tma_retiring
//
//          0.089076085 seconds time elapsed
//
//   block = [title] {row | metric} {seconds "seconds" ("time elapsed" | "user" | "sys")}
// clang-format on
//
// row.h has the layouts of a row. With -I, -x or -j there are rows alone. metric_table.h has the
// layouts of --metric-only.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/formats/perf_stat/counters.h"
#include "converters/formats/perf_stat/detect.h"
#include "converters/formats/perf_stat/framing.h"
#include "converters/formats/perf_stat/layout.h"
#include "converters/formats/perf_stat/metric_table.h"
#include "converters/formats/perf_stat/vocabulary.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

bool StartsWithInterval(absl::string_view line) {
  line = TrimLeft(line);
  return TakeShape(line, "*.999999999");
}

bool IsOfInterval(const Row& row) { return !row.interval.empty() && row.interval != "summary"; }

double SecondsOf(absl::string_view interval) {
  return ParseDecimal(interval).value_or(Decimal{}).ToDouble();
}

// The title at the current line. A long command may be wrapped, or have line ends of its own.
JoinedLines JoinTitle(LineReader& lines) {
  JoinedLines joined = JoinWrapped(lines, 0, [](absl::string_view so_far, absl::string_view next) {
    return !absl::EndsWith(so_far, "':") && !absl::EndsWith(so_far, "):") && !IsBoundary(next);
  });
  const bool is_whole = absl::EndsWith(joined.text, "':") || absl::EndsWith(joined.text, " runs):");
  return is_whole ? joined : JoinedLines{std::string(lines.Text())};
}

// The plain row at the current line, with the end of its metric if mail has wrapped that.
JoinedLines JoinRow(LineReader& lines) {
  const auto stands_alone = [](absl::string_view line) {
    return line.empty() || IsFooter(line) || ParsePlainRow(line).has_value() ||
           Layout().IsMetric(line);
  };
  const bool next_row_follows = stands_alone(lines.Text(2));
  return JoinWrapped(lines, 0, [&](absl::string_view so_far, absl::string_view next) {
    return next_row_follows && absl::StrContains(so_far, '#') && !stands_alone(next) &&
           !IsBoundary(next) && !ParseTitle(next).has_value() && !absl::StrContains(next, '#') &&
           !(IsDigit(next[0]) && LooksLikeEvent(LastWord(next)) && IsLetter(LastWord(next)[0]));
  });
}

class StatReader final : public SectionReader {
 public:
  explicit StatReader(const ReadContext& context)
      : diagnostics_(context.diagnostics), damage_(context.diagnostics), counters_(context) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Line& line = *lines.Peek();
    const bool is_first = !std::exchange(started_, true);
    if (!is_first && !timed_) damage_.SkipLines(gap);
    size_t size = 1;
    if (ParseTitle(line.text).has_value()) {
      size = ReadTitle(lines);
    } else if (IsFooter(line.text)) {
      ReadFooter(line.text);
    } else if (metrics_.has_value() || OpenMetricTable(lines)) {
      ReadMetrics(line);
    } else if (!IsTimeOfRun(line.text)) {
      if (is_first) {
        layout_ = Layout::Of(line.text);
        if (gap.last_number + 1 == line.number && ResemblesRow(gap.last))
          damage_.SkipRecord({gap.last, gap.last_number}, "the line is not the row of a counter");
      }
      const JoinedLines whole =
          layout_.is_plain() ? JoinRow(lines) : JoinedLines{std::string(line.text)};
      ReadRow({whole.text, line.number, line.unterminated});
      size = whole.count;
      if (size > 1)
        diagnostics_.Report(Code::kRepaired, "joined a wrapped line", line.number, lines.Text(1));
    }
    lines.Advance(size);
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    if (gap.has_boundary) return false;
    const bool is_near = std::cmp_less_equal(gap.other_lines, kMaxStrayLines);
    if (IsFooter(line) || IsTimeOfRun(line)) return is_near && !timed_;
    if (ended_) return false;
    if (metrics_.has_value()) return ContinuesMetrics(line, gap);
    if (layout_.IsMetric(line)) return gap.other_lines == 0 || (titled_ && is_near);
    const std::optional<Row> row = layout_.ParseRow(line);
    if (!row.has_value()) return IsDamagedRow(*lines.Peek(), gap) || StartsMetricTable(lines);
    // The program's own output may stand between intervals.
    if (timed_) {
      if (row->interval.empty()) return !layout_.is_plain() && gap.empty();
      return row->interval == "summary" || SecondsOf(row->interval) >= seconds_;
    }
    if (IsOfInterval(*row) || !is_near) return false;
    if (!titled_ && (gap.has_blank || !gap.comments.empty())) return false;
    // Prose has numbers with words after them too.
    if (row->has_marks || IsCommonEvent(row->event)) return true;
    if (!row->cgroup.empty() && counters_.rows() > 0 && !has_cgroups_) return false;
    return gap.other_lines == 0 && (titled_ || !layout_.is_plain() || LooksLikeEvent(row->event));
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    // In a block that has no footer, the lines right under the last row may have been rows.
    if (titled_ && !ended_ && !gap.has_blank && !gap.has_boundary) damage_.SkipLines(gap);
    RETURN_IF_ERROR(damage_.Check(counters_.rows()));
    return counters_.Finish(target_);
  }

 private:
  // Whether a line that cannot be parsed has the look of this run's rows.
  bool ResemblesRow(absl::string_view text) const {
    if (layout_.is_json) return absl::StartsWith(text, "{\"") && !layout_.IsMetric(text);
    if (text.empty() || !IsDigit(text[0]) || IsFooter(text) || layout_.IsMetric(text)) return false;
    return absl::StrContains(text, layout_.is_plain() ? " # " : layout_.separator);
  }

  bool IsDamagedRow(const Line& line, const Gap& gap) const {
    const absl::string_view text = TrimLeft(line.text);
    if (timed_ && !layout_.is_json) return StartsWithInterval(text);
    return gap.empty() && (ResemblesRow(text) || (line.unterminated && IsDigit(text[0])));
  }

  bool StartsMetricTable(LineReader& lines) const {
    return titled_ && counters_.rows() == 0 && MetricTable::StartingAt(lines, titled_).has_value();
  }

  // Whether the current line starts the table of --metric-only, which is then kept.
  bool OpenMetricTable(LineReader& lines) {
    if (counters_.rows() > 0 || Layout::Of(lines.Text()).ParseRow(lines.Text()) ||
        layout_.IsMetric(lines.Text())) {
      return false;
    }
    metrics_ = MetricTable::StartingAt(lines, titled_);
    if (metrics_.has_value() && metrics_->has_heading()) heading_ = std::string(lines.Text());
    return metrics_.has_value();
  }

  // With -I, perf repeats the heading every 25 rows.
  bool ContinuesMetrics(absl::string_view line, const Gap& gap) const {
    if (line == heading_) return timed_;
    const std::optional<std::vector<Row>> rows = metrics_->ParseRows(line);
    if (rows.has_value() && timed_) return SecondsOf(rows->front().interval) >= seconds_;
    if (!rows.has_value() && timed_) return StartsWithInterval(line);
    return gap.empty() && (rows.has_value() || titled_);
  }

  void ReadMetrics(const Line& line) {
    if (line.text == heading_) return;
    const std::optional<std::vector<Row>> rows = metrics_->ParseRows(line.text);
    if (!rows.has_value()) {
      return damage_.SkipRecord(line, "its values cannot be matched to the metrics; use -x, or -j");
    }
    for (const Row& row : *rows) Add(row, line.number);
  }

  size_t ReadTitle(LineReader& lines) {
    const JoinedLines title = JoinTitle(lines);
    const absl::string_view target = ParseTitle(title.text).value_or("");
    // A command's arguments may be secret. What else perf measures has a name of several words.
    const bool is_command = absl::StrContains(title.text, "for '") && target != "system wide" &&
                            !absl::StartsWith(target, "CPU(s) ");
    if (!target.empty()) target_ = std::string(is_command ? FirstWord(target) : target);
    titled_ = true;
    counters_.builder().AddHeaderLine(TrimLeft(title.text));
    return title.count;
  }

  void ReadRow(const Line& line) {
    const std::optional<Row> row = layout_.ParseRow(line.text);
    if (!row.has_value()) return ReadMetricOfRow(line);
    if (line.unterminated && counters_.rows() > 0 && !row->has_marks && !IsCommonEvent(row->event))
      return damage_.SkipRecord(line, "the input may end inside it");
    // --summary repeats what the intervals hold.
    if (timed_ && !IsOfInterval(*row)) return counters_.AddSummary(*row, line.number);
    Add(*row, line.number);
    follows_row_ = true;
  }

  // If a row has several metrics, its share stands after the last of them.
  void ReadMetricOfRow(const Line& line) {
    if (!layout_.IsMetric(line.text))
      return damage_.SkipRecord(line, "the line is not the row of a counter");
    follows_row_ &= absl::StartsWith(TrimLeft(line.text), "#");
    if (follows_row_ && EndsInShare(line.text)) counters_.MarkLastAsScaled(line.number);
  }

  void Add(const Row& row, int64_t line) {
    timed_ = IsOfInterval(row);
    if (timed_) {
      seconds_ = SecondsOf(row.interval);
      SetDuration(row.interval);
    }
    has_cgroups_ |= !row.cgroup.empty();
    counters_.Add(row, line);
  }

  void ReadFooter(absl::string_view line) {
    ended_ = true;
    counters_.builder().AddHeaderLine(TrimLeft(line));
    if (absl::StrContains(line, "elapsed")) SetDuration(FirstWord(line));
  }

  void SetDuration(absl::string_view seconds) {
    const std::optional<Decimal> number = ParseDecimal(absl::StrReplaceAll(seconds, {{",", "."}}));
    counters_.builder().metadata().set_duration_nanos(
        number.value_or(Decimal{}).InBillionths().value_or(0));
  }

  Diagnostics& diagnostics_;
  DamageLog damage_;
  Counters counters_;
  std::string target_ = "[all]";
  Layout layout_;
  std::optional<MetricTable> metrics_;  // With --metric-only.
  std::string heading_;                 // Of that table.
  bool started_ = false;
  bool titled_ = false;
  bool ended_ = false;
  bool has_cgroups_ = false;
  bool follows_row_ = false;  // Only metrics of the last row have come since that row.
  bool timed_ = false;        // With -I.
  double seconds_ = 0;        // Of the last interval.
};

}  // namespace
}  // namespace profconv::perf_stat

namespace profconv {

Format PerfStatFormat() {
  return {.name = "perf-stat",
          .description = "the counters of `perf stat`: plain, with -x or with -j",
          .reader = TextReader{.detect = perf_stat::Detect,
                               .open = OpenSectionWith<perf_stat::StatReader>,
                               .may_start = perf_stat::MayStart}};
}

}  // namespace profconv
