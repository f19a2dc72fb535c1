#include "converters/formats/jfr/measures.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "converters/model/meaning.h"
#include "converters/model/units.h"
#include "converters/text/words.h"

namespace profconv::jfr {

int TypeOf(const Measure& measure, ProfileBuilder& builder) {
  const int known = builder.profile().FindType(measure.type);
  return known >= 0 ? known : builder.AddSampleType(measure.type, measure.unit);
}

void SamplingSettings::Add(Moment moment, absl::string_view event, absl::string_view name,
                           absl::string_view value) {
  constexpr int64_t kUsualInterval = 10'000'000;  // async-profiler writes it as 0.
  if (event == "jdk.ActiveRecording" && name == "event" && !value.empty())
    source_ = std::string(value);
  if (event != "jdk.ExecutionSample" || (name != "period" && name != "interval")) return;
  // The JDK writes "20 ms", and async-profiler a number of nanoseconds.
  const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  const UnitSize unit = SizeOfUnit(digits < value.size() ? Trim(value.substr(digits)) : "ns");
  int64_t interval = 0;
  if (!unit.is_time() || !absl::SimpleAtoi(value.substr(0, digits), &interval) ||
      __builtin_mul_overflow(interval, unit.size, &interval))
    return;
  if (interval > 0 || name == "interval")
    intervals_[moment] = interval > 0 ? interval : kUsualInterval;
}

void SamplingSettings::Append(const SamplingSettings& later) {
  intervals_.insert(later.intervals_.begin(), later.intervals_.end());
  if (!later.source_.empty()) source_ = later.source_;
}

bool SamplingSettings::interval_changes() const {
  return std::any_of(intervals_.begin(), intervals_.end(), [&](const auto& setting) {
    return setting.second != intervals_.begin()->second;
  });
}

int64_t SamplingSettings::IntervalAt(Moment moment) const {
  const auto next = intervals_.upper_bound(moment);
  if (next == intervals_.begin()) return next->second;
  const auto last = std::prev(next);
  const bool is_before_first_of_chunk = last->first.first != moment.first &&
                                        next != intervals_.end() &&
                                        next->first.first == moment.first;
  return (is_before_first_of_chunk ? next : last)->second;
}

ir::SampleType::Measure SamplingSettings::WhatIsSampled() const {
  if (source_ == "wall") return ir::SampleType::WALL_TIME;
  const bool is_cpu =
      source_.empty() || absl::StartsWith(source_, "cpu") || absl::EndsWith(source_, "timer");
  return is_cpu ? ir::SampleType::CPU_TIME : ir::SampleType::EVENT;
}

const Measure& SamplingSettings::measure_of_intervals() const {
  return WhatIsSampled() == ir::SampleType::EVENT ? kSampledEvents : kSampledTime;
}

void SamplingSettings::Apply(ProfileBuilder& builder) const {
  const ir::SampleType::Measure measure = WhatIsSampled();
  for (const absl::string_view name : {kSamplesType, measure_of_intervals().type}) {
    if (const int type = builder.profile().FindType(name); type >= 0)
      builder.sample_type(type).set_measure(measure);
  }
  if (builder.profile().FindType(kSamplesType) < 0 || intervals_.empty() || interval_changes() ||
      measure == ir::SampleType::EVENT)
    return;
  builder.SetPeriod(measure == ir::SampleType::CPU_TIME ? kCpuType : "wall", "nanoseconds",
                    intervals_.begin()->second);
}

void SortTypes(Profile& profile) {
  std::vector<int> order;
  for (const Measure& measure : kMeasures) {
    const int type = profile.FindType(measure.type);
    if (type >= 0 && std::count(order.begin(), order.end(), type) == 0) order.push_back(type);
  }
  // With nothing but its wall clock, async-profiler has no CPU samples.
  if (order.size() > 1 && profile.Total(order.back()) == 0) order.pop_back();
  profile.SetDefaultType(order.back());
  profile.KeepTypes(order);
}

}  // namespace profconv::jfr
