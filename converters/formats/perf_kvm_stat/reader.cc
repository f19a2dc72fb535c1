#include "converters/formats/perf_kvm_stat/reader.h"

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/common/records/damage.h"
#include "converters/formats/perf_kvm_stat/grammar.h"
#include "converters/formats/perf_kvm_stat/times.h"
#include "converters/model/builder.h"
#include "converters/text/words.h"

namespace profconv::perf_kvm_stat {
namespace {

// An elision such as "[..]", or the rest of the titles where mail has wrapped them.
constexpr int64_t kMaxLinesBetween = 2;

// The row at the current line, with the ends that mail has wrapped off it.
struct Unwrapped {
  explicit Unwrapped(LineReader& lines) : text(lines.Text()) {
    for (; size <= kMaxLinesBetween && IsRowEnd(lines.Text(size)); ++size)
      absl::StrAppend(&text, " ", lines.Text(size));
  }

  std::string text;
  size_t size = 1;
};

// `perf kvm stat live` prints only the time of day between two tables, and paste repair removes
// that.
bool IsBetweenScreens(const Gap& gap) {
  return gap.other_lines == 0 && gap.comments.empty() && !gap.has_boundary;
}

class KvmReader final : public SectionReader {
 public:
  explicit KvmReader(const ReadContext& context)
      : diagnostics_(context.diagnostics),
        damage_(context.diagnostics),
        builder_(context.NewBuilder()) {}

  absl::Status Read(LineReader& lines, const Gap& gap) override {
    const Line& line = *lines.Peek();
    size_t size = 1;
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
    } else if (std::optional<Totals> totals = ParseTotals(line.text)) {
      if (!totals->time.has_value() && absl::EndsWith(lines.Text(1), "us."))
        totals = ParseTotals(absl::StrCat(line.text, " ", lines.Text(size++)));
      totals_ = totals;
      totals_->line = line.number;
    } else {
      size = ReadRow(lines);
    }
    lines.Advance(size);
    return absl::OkStatus();
  }

  bool Continues(LineReader& lines, const Gap& gap) override {
    const absl::string_view line = lines.Text();
    if (gap.has_boundary || gap.other_lines > kMaxLinesBetween) return false;
    if (ParseLost(line).has_value()) return true;
    if (totals_.has_value()) return false;
    if (IsTitles(line)) return !titled_ && rows_.empty();
    if (!StartsRow(line)) return ParseTotals(line).has_value();
    // A key that comes again begins another table.
    const std::optional<Row> row = ParseRow(Unwrapped(lines).text);
    return row.has_value() ? !keys_.contains(row->key) : gap.other_lines == 0;
  }

  absl::StatusOr<Profile> Finish(const Gap& gap) override {
    live_ |= IsBetweenScreens(gap);
    RETURN_IF_ERROR(damage_.Check(std::ssize(rows_)));
    if (rows_.empty()) return std::move(builder_).Finish();
    ASSIGN_OR_RETURN(const Weights weights, Weigh(rows_, totals_, diagnostics_));
    builder_.AddSampleType("samples", "count");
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
  size_t ReadRow(LineReader& lines) {
    const Unwrapped whole(lines);
    std::optional<Row> row = ParseRow(whole.text);
    // Cut after its first time, a row looks like the oldest layout. Cut in its last, it is wrong.
    if (!row.has_value() || (has_extremes_ && !row->min.has_value()) ||
        (lines.Peek(whole.size - 1)->unterminated && row->time && row->mean < row->min)) {
      damage_.SkipRecord(*lines.Peek(), "it is no whole row");
    } else {
      has_extremes_ = row->min.has_value();
      row->line = lines.Peek()->number;
      keys_.insert(row->key);
      rows_.push_back(*std::move(row));
    }
    return whole.size;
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
  DamageLog damage_;
  ProfileBuilder builder_;
  std::vector<Row> rows_;
  absl::flat_hash_set<std::string> keys_;
  std::optional<Totals> totals_;
  bool titled_ = false;
  bool has_extremes_ = false;
  bool live_ = false;
};

}  // namespace

Match Detect(LineReader& lines, const Gap& /*gap*/) {
  const absl::string_view line = lines.Text();
  if (IsOpening(line) || IsTitles(line)) return Match::kCertain;
  if (!StartsRow(line)) return Match::kNo;
  const std::optional<Row> row = ParseRow(Unwrapped(lines).text);
  if (!row.has_value()) return Match::kNo;
  // Bare numbers give themselves away by a mean that fits.
  const bool telling = !row->time || (row->samples > 0 && *row->time / row->samples == row->mean);
  return telling ? Match::kLikely : Match::kPossible;
}

std::unique_ptr<SectionReader> Open(const ReadContext& context) {
  return std::make_unique<KvmReader>(context);
}

}  // namespace profconv::perf_kvm_stat

namespace profconv {

Format PerfKvmStatFormat() {
  return {.name = "perf-kvm-stat",
          .description = "the table of `perf kvm stat report` or `live`",
          .reader = TextReader{.detect = perf_kvm_stat::Detect, .open = perf_kvm_stat::Open}};
}

}  // namespace profconv
