#include "converters/formats/jfr/measures.h"

#include <algorithm>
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

void SamplingSettings::Add(absl::string_view event, absl::string_view name,
                           absl::string_view value) {
  constexpr int64_t kUsualInterval = 10'000'000;  // async-profiler writes it as 0.
  if (event == "jdk.ActiveRecording" && name == "event" && !value.empty())
    source_ = std::string(value);
  if (event != "jdk.ExecutionSample" || (name != "period" && name != "interval") ||
      intervals_.size() > 1)
    return;
  // The JDK writes "20 ms", and async-profiler a number of nanoseconds.
  const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  const UnitSize unit = SizeOfUnit(digits < value.size() ? Trim(value.substr(digits)) : "ns");
  int64_t interval = 0;
  if (!unit.is_time() || !absl::SimpleAtoi(value.substr(0, digits), &interval) ||
      __builtin_mul_overflow(interval, unit.size, &interval))
    return;
  if (interval > 0 || name == "interval")
    intervals_.insert(interval > 0 ? interval : kUsualInterval);
}

void SamplingSettings::Apply(ProfileBuilder& builder, Diagnostics& diagnostics) const {
  const int samples = builder.profile().FindType(kSamplesType);
  if (samples < 0) return;
  const bool is_wall = source_ == "wall";
  const bool is_cpu = absl::StartsWith(source_, "cpu") || absl::EndsWith(source_, "timer");
  builder.sample_type(samples).set_measure(is_cpu    ? ir::SampleType::CPU_TIME
                                           : is_wall ? ir::SampleType::WALL_TIME
                                                     : ir::SampleType::EVENT);
  if (intervals_.size() > 1) {
    diagnostics.Report(Code::kUnlikeWeights,
                       "the interval between samples changes during the recording, so their counts "
                       "are no measure of time");
  } else if (!intervals_.empty() && (is_cpu || is_wall)) {
    builder.SetPeriod(is_cpu ? kCpuType : "wall", "nanoseconds", *intervals_.begin());
  }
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
