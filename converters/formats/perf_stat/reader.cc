#include "converters/formats/perf_stat/reader.h"

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/records/damage.h"
#include "converters/formats/perf_stat/counters.h"
#include "converters/formats/perf_stat/row.h"
#include "converters/text/words.h"

namespace profconv::perf_stat {
namespace {

// An elision, or what mail has wrapped off a row.
constexpr int64_t kMaxLinesBetween = 2;

// What was measured: "./demo", "system wide", "process id '42'".
std::optional<absl::string_view> ParseTitle(absl::string_view line) {
  line = TrimLeft(line);
  if (!absl::ConsumePrefix(&line, "Performance counter stats for ")) return std::nullopt;
  absl::ConsumeSuffix(&line, ":");
  if (absl::EndsWith(line, " runs)")) line = line.substr(0, line.rfind(" ("));
  if (absl::ConsumePrefix(&line, "'")) absl::ConsumeSuffix(&line, "'");
  return Trim(line);
}

// "0.089 seconds user", "0.0917 +- 0.0113 seconds time elapsed".
bool IsFooter(absl::string_view line) {
  if (!IsDigit(TakeWord(line)[0])) return false;
  if (FirstWord(line) == "+-") {
    TakeWord(line);
    TakeWord(line);
  }
  if (TakeWord(line) != "seconds") return false;
  const absl::string_view kind = FirstWord(line);
  return kind == "time" || kind == "user" || kind == "sys";
}

std::optional<Row> ParseRow(absl::string_view line, std::optional<char> separator) {
  return separator.has_value() ? ParseSeparatedRow(line, *separator) : ParsePlainRow(line);
}

// A tab may as well stand for the padding of a plain row.
std::optional<char> SeparatorOf(absl::string_view line) {
  const std::optional<char> separator = FindSeparator(line);
  if (!separator.has_value() || ParseSeparatedRow(line, *separator)->telling) return separator;
  return ParsePlainRow(line).has_value() ? std::nullopt : separator;
}

bool StartsWithInterval(absl::string_view line) {
  line = TrimLeft(line);
  return TakeShape(line, "*.999999999");
}

double SecondsOf(absl::string_view interval) {
  return ParseDecimal(interval).value_or(Decimal{}).ToDouble();
}

class StatReader final : public SectionReader {
 public:
  explicit StatReader(const ReadContext& context)
      : damage_(context.diagnostics), counters_(context) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Line& line = *lines.Peek();
    if (started_ && !timed_) damage_.SkipLines(gap);
    if (const std::optional<absl::string_view> target = ParseTitle(line.text)) {
      if (!target->empty()) target_ = std::string(*target);
      titled_ = true;
      counters_.builder().AddHeaderLine(TrimLeft(line.text));
    } else if (IsFooter(line.text)) {
      ReadFooter(line.text);
    } else {
      if (!started_) separator_ = SeparatorOf(line.text);
      const std::string whole = Unwrapped(lines);
      ReadRow({whole, line.number, line.unterminated});
      if (whole.size() > line.text.size()) lines.Advance();
    }
    started_ = true;
    lines.Advance();
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    if (gap.has_boundary) return false;
    if (IsFooter(line)) return gap.other_lines <= kMaxLinesBetween && !timed_;
    if (ended_) return false;
    if (IsMetric(line, separator_)) return gap.other_lines == 0;
    const std::optional<Row> row = ParseRow(line, separator_);
    if (!row.has_value()) return timed_ && StartsWithInterval(line);
    // The program's own output may stand between intervals.
    if (timed_) {
      if (row->interval.empty()) return separator_.has_value() && gap.empty();
      return row->interval == "summary" || SecondsOf(row->interval) >= seconds_;
    }
    if (!row->interval.empty() || gap.other_lines > kMaxLinesBetween) return false;
    if (!titled_ && (gap.has_blank || !gap.comments.empty())) return false;
    // Prose has numbers with words after them too.
    if (row->telling || IsCommonEvent(row->event)) return true;
    if (!row->cgroup.empty() && counters_.rows() > 0 && !has_cgroups_) return false;
    return gap.other_lines == 0 &&
           (titled_ || separator_ || row->event.find_first_of("-_./:") != std::string::npos);
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    // Lines right under the last row of a block that has no footer may have been rows.
    if (titled_ && !ended_ && !gap.has_blank && !gap.has_boundary) damage_.SkipLines(gap);
    RETURN_IF_ERROR(damage_.Check(counters_.rows()));
    return counters_.Finish(target_);
  }

 private:
  // The current row, with the end of its metric if mail has wrapped that to the next line.
  std::string Unwrapped(LineReader& lines) const {
    const auto is_known = [](absl::string_view line) {
      return line.empty() || IsFooter(line) || ParsePlainRow(line).has_value();
    };
    const absl::string_view next = lines.Text(1);
    const bool wrapped = !separator_.has_value() && absl::StrContains(lines.Text(), '#') &&
                         !is_known(next) && !absl::StrContains(next, '#') && !IsBoundary(next) &&
                         !ParseTitle(next).has_value() && is_known(lines.Text(2));
    return wrapped ? absl::StrCat(lines.Text(), " ", next) : std::string(lines.Text());
  }

  void ReadRow(const Line& line) {
    const std::optional<Row> row = ParseRow(line.text, separator_);
    if (!row.has_value()) {
      if (!IsMetric(line.text, separator_)) damage_.SkipRecord(line, "it is no counter's row");
      return;
    }
    const bool is_sum = row->interval.empty() || row->interval == "summary";
    if (timed_ && is_sum) return;  // --summary repeats what the intervals hold.
    if (line.unterminated && !row->telling && !IsCommonEvent(row->event) && counters_.rows() > 0) {
      damage_.SkipRecord(line, "the input may end inside it");
      return;
    }
    timed_ = !is_sum;
    if (timed_) {
      seconds_ = SecondsOf(row->interval);
      SetDuration(row->interval);
    }
    has_cgroups_ |= !row->cgroup.empty();
    counters_.Add(*row, line.number);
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

  DamageLog damage_;
  Counters counters_;
  std::string target_ = "[all]";
  std::optional<char> separator_;
  bool started_ = false;
  bool titled_ = false;
  bool ended_ = false;
  bool has_cgroups_ = false;
  bool timed_ = false;  // With -I.
  double seconds_ = 0;
};

}  // namespace

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = lines.Text();
  if (ParseTitle(line).has_value()) return Match::kCertain;
  const std::optional<char> separator = SeparatorOf(line);
  const std::optional<Row> row = ParseRow(line, separator);
  if (!row.has_value() || IsFooter(line)) return Match::kNo;
  const bool common = IsCommonEvent(row->event);
  if (!row->value.has_value() || (row->telling && (common || separator))) return Match::kLikely;
  const std::optional<Row> next = ParseRow(lines.Text(1), separator);
  if (next.has_value() && (separator || row->cgroup.empty() == next->cgroup.empty())) {
    const bool timed = !row->interval.empty() && !next->interval.empty() && row->cgroup.empty();
    if (timed || (common && IsCommonEvent(next->event))) return Match::kLikely;
  }
  // Too much prose starts with a number to offer each such line as a profile.
  return common || row->telling ? Match::kPossible : Match::kNo;
}

std::unique_ptr<SectionReader> Open(const ReadContext& context) {
  return std::make_unique<StatReader>(context);
}

}  // namespace profconv::perf_stat

namespace profconv {

Format PerfStatFormat() {
  return {.name = "perf-stat",
          .description = "the counters of `perf stat`, plain or with -x",
          .reader = TextReader{.detect = perf_stat::Detect, .open = perf_stat::Open}};
}

}  // namespace profconv
