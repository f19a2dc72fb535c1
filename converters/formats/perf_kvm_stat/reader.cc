// Reads the table of `perf kvm stat report` or `live`. It has no call stacks.
//
// clang-format off
//   Analyze events for all VMs, all VCPUs:
//
//     VM-EXIT  Samples  Samples%   Time%  Min Time  Max Time  Avg time
//
//         HLT       40    80.00%  90.00%    1.00us    9.00us    4.50us ( +- 3.20% )
//
//   Total Samples:50, Total events handled time:200.00us.
//
//   table = [opening] [titles] {row} [totals] ["Lost events:" count]
// clang-format on
//
// grammar.h has the layouts of a row.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/common/lines/damage.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/formats/perf_kvm_stat/grammar.h"
#include "converters/formats/perf_kvm_stat/times.h"
#include "converters/model/builder.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::perf_kvm_stat {
namespace {

// The row at the current line, with the figures that mail has wrapped off it.
JoinedLines JoinRow(LineReader& lines) {
  return JoinWrapped(lines, 0, [](absl::string_view so_far, absl::string_view next) {
    if (absl::EndsWith(so_far, ")") || !IsRowEnd(next)) return false;
    const std::optional<Row> row = ParseRow(so_far);
    return !row.has_value() || !row->time.has_value();
  });
}

JoinedLines JoinTotals(LineReader& lines) {
  return JoinWrapped(lines, 0, [](absl::string_view so_far, absl::string_view next) {
    return !absl::StrContains(so_far, "us") && absl::EndsWith(next, "us.");
  });
}

// `perf kvm stat live` prints only the time of day between two tables, and paste repair removes
// that line.
bool IsBetweenScreens(const Gap& gap) {
  return gap.other_lines == 0 && gap.comments.empty() && !gap.has_boundary;
}

class KvmReader final : public SectionReader {
 public:
  explicit KvmReader(const ReadContext& context)
      : diagnostics_(context.diagnostics),
        claims_(context.claims),
        damage_(context.diagnostics),
        builder_(context.NewBuilder()) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Line& line = *lines.Peek();
    size_t size = 1;
    // An elision or a message from perf may stand between rows. With a percentage, it was a row.
    if (!rows_.empty() && (absl::StrContains(gap.first, '%') || absl::StrContains(gap.last, '%')))
      damage_.SkipLines(gap);
    if (IsOpening(line.text)) {
      live_ = !gap.at_start && IsBetweenScreens(gap);
      builder_.AddHeaderLine(TrimLeft(line.text));
    } else if (IsTitles(line.text)) {
      titled_ = true;
      has_extremes_ = absl::StrContains(line.text, "Min");
    } else if (const std::optional<int64_t> lost = ParseLost(line.text)) {
      builder_.Declare("lost", *lost);
      diagnostics_.Report(Code::kLostSamples, "perf lost events while recording", line.number,
                          line.text);
    } else if (ParseTotals(line.text).has_value()) {
      const JoinedLines whole = JoinTotals(lines);
      totals_ = ParseTotals(whole.text);
      if (totals_.has_value()) totals_->line = line.number;
      size = whole.count;
    } else {
      size = ReadRow(lines);
    }
    lines.Advance(size);
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    if (gap.has_boundary || std::cmp_greater(gap.other_lines, kMaxStrayLines)) return false;
    if (ParseLost(line).has_value()) return true;
    if (totals_.has_value()) return false;
    if (IsTitles(line)) return !titled_ && rows_.empty();
    if (!StartsRow(line)) return ParseTotals(line).has_value();
    const std::optional<Row> row = ParseRow(JoinRow(lines).text);
    return row.has_value() ? IsOfThisTable(*row, gap) : gap.other_lines == 0;
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    live_ |= IsBetweenScreens(gap);
    RETURN_IF_ERROR(damage_.Check(std::ssize(rows_)));
    if (rows_.empty()) return std::move(builder_).Finish();
    ASSIGN_OR_RETURN(const Weights weights, Weigh(rows_, totals_, diagnostics_));
    AddClaims(rows_, totals_, weights, claims_);
    builder_.AddSampleType("samples", "count", ir::SampleType::EVENT);
    builder_.AddSampleType("time", "nanoseconds",
                           rows_[0].time ? ir::SampleType::EXACT : ir::SampleType::ESTIMATED);
    builder_.metadata().set_default_sample_type(builder_.InternString("time"));
    for (size_t i = 0; i < rows_.size(); ++i)
      Add(rows_[i].key, LabelsOf(rows_[i]), rows_[i].samples, weights.times[i]);
    if (weights.hidden_samples > 0 || weights.hidden_time > 0) {
      diagnostics_.Report(Code::kHiddenWeight, "rows that the text leaves out are [not shown]",
                          rows_.back().line);
      Add(kNotShown, 0, weights.hidden_samples, weights.hidden_time);
    }
    return std::move(builder_).Finish();
  }

  bool IsRefresh() const override { return live_; }

 private:
  // Without titles between them, two tables are told apart by their figures. One key may have two
  // rows in a table, since perf calls every exit reason that it does not know UNKNOWN.
  bool IsOfThisTable(const Row& row, const Gap& gap) const {
    const auto namesake = last_row_of_key_.find(row.key);
    const bool is_new = namesake == last_row_of_key_.end();
    if (rows_.empty() || (is_new && gap.empty())) return true;
    const double slack = kShareRounding * static_cast<double>(rows_.size() + 1);
    if (sample_percent_ + row.sample_percent > 100 + slack + 1e-9) return false;
    if (is_new) return true;
    const Row& earlier = rows_[namesake->second];
    const bool is_copy = earlier.samples == row.samples && earlier.mean == row.mean;
    return !is_copy && HaveOneTotal(rows_.front(), row);
  }

  size_t ReadRow(LineReader& lines) {
    const JoinedLines whole = JoinRow(lines);
    std::optional<Row> row = ParseRow(whole.text);
    // A row that is cut after its minimum looks like the oldest layout. A browser's row that is
    // cut inside its last number has a mean below its minimum.
    if (!row.has_value() || (has_extremes_ && !row->min.has_value()) ||
        (lines.Peek(whole.count - 1)->unterminated && row->time && row->mean < row->min)) {
      damage_.SkipRecord(*lines.Peek(), "the row is cut short or damaged");
    } else {
      has_extremes_ = row->min.has_value();
      row->line = lines.Peek()->number;
      last_row_of_key_[row->key] = rows_.size();
      sample_percent_ += row->sample_percent;
      rows_.push_back(*std::move(row));
    }
    return whole.count;
  }

  LabelSetId LabelsOf(const Row& row) {
    std::vector<Label> labels;
    const auto add = [&](absl::string_view key, std::optional<int64_t> time) {
      if (!time.has_value()) return;
      labels.push_back(
          {builder_.InternString(key), 0, *time, builder_.InternString("nanoseconds")});
    };
    add("min", row.min);
    add("max", row.max);
    add("mean", row.mean);
    return builder_.InternLabels(labels);
  }

  void Add(absl::string_view key, LabelSetId labels, int64_t samples, int64_t time) {
    const SampleId sample =
        builder_.Sample(builder_.Push(0, builder_.InternFrame({.name = key})), labels);
    builder_.Add(sample, 0, samples);
    builder_.Add(sample, 1, time);
  }

  Diagnostics& diagnostics_;
  Claims& claims_;
  DamageLog damage_;
  ProfileBuilder builder_;
  std::vector<Row> rows_;
  absl::flat_hash_map<std::string, size_t> last_row_of_key_;
  double sample_percent_ = 0;  // Of all rows so far.
  std::optional<Totals> totals_;
  bool titled_ = false;
  bool has_extremes_ = false;
  bool live_ = false;
};

bool MayStart(absl::string_view line) {
  // A build's progress, "[ 74%]", is no row.
  return (absl::StrContains(line, '%') && line[0] != '[') || absl::StartsWith(line, "Analyze ") ||
         absl::StartsWith(line, "KVM ");
}

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = lines.Text();
  if (IsOpening(line) || IsTitles(line)) return Match::kCertain;
  if (!StartsRow(line)) return Match::kNo;
  const JoinedLines whole = JoinRow(lines);
  const std::optional<Row> row = ParseRow(whole.text);
  if (!row.has_value()) return Match::kNo;
  // Any table may have a browser's bare numbers, or one time in "us". The proof is a mean that fits
  // the other figures, perf's way to print the error of the mean, or a second row.
  const bool has_proof = row->time.has_value()
                             ? row->samples > 0 && *row->time / row->samples == row->mean
                             : absl::StrContains(whole.text, "+-") ||
                                   (row->min <= row->mean && row->mean <= row->max) ||
                                   StartsRow(lines.Text(whole.count));
  return has_proof ? Match::kLikely : Match::kPossible;
}

}  // namespace
}  // namespace profconv::perf_kvm_stat

namespace profconv {

Format PerfKvmStatFormat() {
  return {.name = "perf-kvm-stat",
          .description = "the table of `perf kvm stat report` or `live`",
          .reader = TextReader{.detect = perf_kvm_stat::Detect,
                               .open = OpenSectionWith<perf_kvm_stat::KvmReader>,
                               .may_start = perf_kvm_stat::MayStart}};
}

}  // namespace profconv
