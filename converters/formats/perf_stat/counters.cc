#include "converters/formats/perf_stat/counters.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/common/perf/names.h"

namespace profconv::perf_stat {
namespace {

// Each set of labels has a value for each counter. Real tables are full, or nearly so.
constexpr size_t kFreeValues = size_t{1} << 20;
constexpr size_t kMaxValuesPerRow = 64;

// Old releases print the clocks in milliseconds without saying so.
absl::string_view UnitOf(const Row& row) {
  if (!row.unit.empty()) return row.unit;
  const bool is_clock =
      perf::UnitOfEvent(row.event) == "nanoseconds" || absl::EndsWith(row.event, "-msecs");
  if (!is_clock) return "count";
  return row.value->billionths != 0 ? "msec" : "ns";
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

void Counters::Add(const Row& row, int64_t line) {
  if (rows_++ == 0) first_line_ = line;
  if (row.interval != interval_) {
    interval_ = std::string(row.interval);
    repeats_ = {};
  }
  // An event that is in two groups is counted twice, and the two are not to be added.
  const int64_t repeat = ++repeats_[absl::StrCat(row.event, "\n", row.cpu, "\n", row.place, "\n",
                                                 row.tid, "\n", row.cgroup)];
  if (!row.value.has_value()) {
    diagnostics_.Report(Code::kNotCounted, "left out a counter that has no value", line, row.event);
    return;
  }
  const std::string name = repeat == 1 ? row.event : absl::StrCat(row.event, "#", repeat);
  const auto [it, added] = by_name_.try_emplace(name, counters_.size());
  if (added) counters_.push_back({name, std::string(UnitOf(row))});
  Counter& counter = counters_[it->second];
  counter.has_fraction |= row.value->billionths != 0;
  if (row.scaled && !std::exchange(counter.scaled, true)) {
    diagnostics_.Report(Code::kEstimated, "perf scaled a counter that ran for a part of the time",
                        line, name);
  }
  const LabelSetId labels = builder_.InternTextLabels({{kCommLabel, row.comm},
                                                       {kTidLabel, row.tid},
                                                       {kCpuLabel, row.cpu},
                                                       {"cpus", row.place},
                                                       {"cgroup", row.cgroup},
                                                       {"interval", row.interval}});
  cells_.push_back({it->second, labels, *row.value, line});
}

absl::StatusOr<Profile> Counters::Finish(absl::string_view target) {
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
  // The first counter goes last, as the default.
  std::vector<int64_t> factors(count);
  for (size_t i = 1; i <= count; ++i) {
    const Counter& counter = counters_[i % count];
    const bool is_time = counter.unit == "msec" || counter.unit == "ns";
    const int type =
        builder_.AddSampleType(counter.name, is_time ? "nanoseconds" : counter.unit,
                               counter.scaled ? ir::SampleType::ESTIMATED : ir::SampleType::EXACT);
    const bool in_hundredths = !is_time && counter.has_fraction;
    if (in_hundredths) builder_.sample_type(type).set_decimals(2);
    factors[i % count] = counter.unit == "msec" ? 1'000'000 : in_hundredths ? 100 : 1;
  }
  builder_.metadata().set_default_sample_type(builder_.InternString(counters_[0].name));
  const StackId stack = builder_.Push(0, builder_.InternFrame({.name = target}));
  for (const Cell& cell : cells_) {
    const std::optional<int64_t> value = Times(cell.value, factors[cell.counter]);
    if (!value.has_value()) return InputError(cell.line, "the value does not fit in 64 bits");
    const auto type = static_cast<int>((cell.counter + count - 1) % count);
    if (!builder_.Add(builder_.Sample(stack, cell.labels), type, *value))
      return InputError(cell.line, builder_.status().message());
  }
  return std::move(builder_).Finish();
}

}  // namespace profconv::perf_stat
