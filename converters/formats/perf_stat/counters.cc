#include "converters/formats/perf_stat/counters.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/perf/names.h"

namespace profconv::perf_stat {
namespace {

// The profile stores a value for each set of labels and each counter. Real tables are full or
// nearly so, and these bound the memory for one that is mostly empty.
constexpr size_t kFreeValues = size_t{1} << 20;
constexpr size_t kMaxValuesPerRow = 64;

// The unit of a counter that is printed without one. Old releases print the clocks in milliseconds
// with decimals, and new ones in whole nanoseconds.
absl::string_view UnsaidUnit(absl::string_view name, bool has_fractions) {
  const absl::string_view event = name.substr(0, name.find('#'));
  const bool is_clock =
      perf::UnitOfEvent(event) == "nanoseconds" || absl::EndsWith(event, "-msecs");
  if (!is_clock) return "count";
  return has_fractions ? "msec" : "ns";
}

// A table has two decimals, a metric up to three, and -j prints six.
uint32_t DecimalsOf(const Decimal& value) {
  if (value.billionths == 0) return 0;
  if (value.billionths % 10'000'000 == 0) return 2;
  return value.billionths % 1'000'000 == 0 ? 3 : 6;
}

// `value` times `factor`, which divides 10^9.
std::optional<int64_t> Times(const Decimal& value, int64_t factor) {
  const int64_t divisor = kBillion / factor;
  int64_t result = 0;
  if (__builtin_mul_overflow(value.whole, factor, &result) ||
      __builtin_add_overflow(result, (value.billionths + divisor / 2) / divisor, &result)) {
    return std::nullopt;
  }
  return result;
}

}  // namespace

// An event that is in two groups is counted twice, and the two counts are not to be added.
std::string Counters::NameOf(const Row& row) {
  if (row.interval != interval_) {
    interval_ = std::string(row.interval);
    repeats_ = {};
  }
  const int64_t repeat = ++repeats_[absl::StrCat(row.event, "\n", row.cpu, "\n", row.place, "\n",
                                                 row.tid, "\n", row.cgroup)];
  return repeat == 1 ? row.event : absl::StrCat(row.event, "#", repeat);
}

void Counters::Add(const Row& row, int64_t line) {
  if (rows_++ == 0) first_line_ = line;
  const std::string name = NameOf(row);
  last_row_has_value_ = row.value.has_value();
  if (!row.value.has_value()) {
    diagnostics_.Report(Code::kNotCounted, "left out a counter that has no value", line, row.event);
    return;
  }
  const auto [it, added] = by_name_.try_emplace(name, counters_.size());
  if (added) counters_.push_back({name, std::string(row.unit)});
  Counter& counter = counters_[it->second];
  if (row.unit != counter.unit && status_.ok()) {
    status_ = InputError(line, absl::StrCat("the unit of ", Quoted(name), " changes from ",
                                            Quoted(counter.unit), " to ", Quoted(row.unit)));
  }
  counter.decimals = std::max(counter.decimals, DecimalsOf(*row.value));
  counter.is_zero &= row.value->whole == 0 && row.value->billionths == 0;
  if (++counter.cells == 2 && row.is_ratio) {
    diagnostics_.Report(Code::kOverlap,
                        "a metric is a ratio, so the sum of its rows means nothing; --group-by "
                        "with interval or cpu keeps the rows apart",
                        line, name);
  }
  const LabelSetId labels = builder_.InternTextLabels({{kCommLabel, row.comm},
                                                       {kTidLabel, row.tid},
                                                       {kCpuLabel, row.cpu},
                                                       {"cpus", row.place},
                                                       {"cgroup", row.cgroup},
                                                       {"interval", row.interval}});
  cells_.push_back({it->second, labels, *row.value, line});
  if (row.scaled) MarkLastAsScaled(line);
}

void Counters::AddSummary(const Row& row, int64_t line) {
  const auto found = by_name_.find(NameOf(row));
  if (found == by_name_.end() || !row.value.has_value()) return;
  counters_[found->second].summary += row.value->ToDouble();
  counters_[found->second].summary_line = line;
}

void Counters::MarkLastAsScaled(int64_t line) {
  if (!last_row_has_value_) return;
  Counter& counter = counters_[cells_.back().counter];
  if (std::exchange(counter.scaled, true)) return;
  diagnostics_.Report(Code::kEstimated, "perf scaled a counter that ran for a part of the time",
                      line, counter.name);
}

void Counters::AddType(Counter& counter) {
  if (counter.unit.empty())
    counter.unit = std::string(UnsaidUnit(counter.name, counter.decimals > 0));
  const bool is_time = counter.unit == "msec" || counter.unit == "ns";
  counter.type =
      builder_.AddSampleType(counter.name, is_time ? "nanoseconds" : counter.unit,
                             counter.scaled ? ir::SampleType::ESTIMATED : ir::SampleType::EXACT);
  if (!is_time) builder_.sample_type(counter.type).set_decimals(counter.decimals);
  if (counter.unit != "ns")
    counter.factor = std::llround(std::pow(10, counter.unit == "msec" ? 6 : counter.decimals));
  // perf scales each interval and the summary on its own, so scaled values need not add up.
  if (counter.summary_line == 0 || counter.scaled) return;
  const auto factor = static_cast<double>(counter.factor);
  const double rounding = counter.unit == "count" ? 0 : 0.01 * factor;
  claims_.push_back({.type = counter.name,
                     .value = counter.summary * factor,
                     .tolerance = rounding * static_cast<double>(counter.cells),
                     .source = "the summary",
                     .line = counter.summary_line});
}

absl::StatusOr<Profile> Counters::Finish(absl::string_view target) {
  RETURN_IF_ERROR(status_);
  if (rows_ == 0) return Profile();
  if (cells_.empty()) {
    return NoSamplesError(first_line_,
                          "nothing was counted: every counter is <not counted> or <not supported>");
  }
  const size_t count = counters_.size();
  if (count > kMaxSampleTypes || count * builder_.profile().label_set_count() >
                                     kFreeValues + kMaxValuesPerRow * cells_.size()) {
    return InputError(first_line_,
                      absl::StrCat("there are too many different counters (", count, ")"));
  }
  // The default is the first counter that counted anything. It goes last.
  auto chosen = std::find_if(counters_.begin(), counters_.end(),
                             [](const Counter& counter) { return !counter.is_zero; });
  if (chosen == counters_.end()) chosen = counters_.begin();
  for (Counter& counter : counters_) {
    if (&counter != &*chosen) AddType(counter);
  }
  AddType(*chosen);
  builder_.metadata().set_default_sample_type(builder_.InternString(chosen->name));
  const StackId stack = builder_.Push(0, builder_.InternFrame({.name = target}));
  for (const Cell& cell : cells_) {
    const std::optional<int64_t> value = Times(cell.value, counters_[cell.counter].factor);
    if (!value.has_value()) return InputError(cell.line, "the value does not fit in 64 bits");
    if (!builder_.Add(builder_.Sample(stack, cell.labels), counters_[cell.counter].type, *value))
      return InputError(cell.line, builder_.status().message());
  }
  return std::move(builder_).Finish();
}

}  // namespace profconv::perf_stat
