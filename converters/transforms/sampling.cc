#include "converters/transforms/sampling.h"

#include <cmath>
#include <numeric>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/meaning.h"
#include "converters/model/units.h"
#include "converters/model/validator.h"
#include "converters/transforms/sample_types.h"

namespace profconv {
namespace {

// A common factor of this size among this many stacks is neither chance nor a round number that
// somebody typed.
constexpr int64_t kSmallestHiddenPeriod = 10'000;
constexpr uint32_t kStacksToShowPeriod = 10;

// Folded "counts" that add up to more are sums of periods: no recording has so many samples.
constexpr int64_t kMostSamples = 100'000'000;

// If the stacks of a type of counts are all multiples of one large number, that number, or else 0.
// Such "counts" are sums of a fixed period: folded stacks from perf's cpu-clock are nanoseconds.
int64_t PeriodHiddenInCounts(const Profile& profile, int type) {
  if (profile.sample_count() < kStacksToShowPeriod || profile.type(type).decimals() > 0) return 0;
  int64_t factor = 0;
  for (SampleId sample = 0; sample < profile.sample_count() && factor != 1; ++sample)
    factor = std::gcd(factor, profile.value(sample, type));
  return factor >= kSmallestHiddenPeriod ? factor : 0;
}

// Appends a type of time. Each of its values is that of the type `source` times `factor`.
absl::StatusOr<int> AddTime(int source, int64_t factor, absl::string_view unit,
                            ir::SampleType::Measure measure, Profile& profile) {
  const bool drops_idle = profile.type(source).measure() == ir::SampleType::CPU_AND_IDLE_TIME;
  ir::SampleType type = profile.type(source);
  type.set_name(profile.AddString(NameOfTime(measure)));
  type.set_unit(profile.AddString(unit));
  type.set_measure(drops_idle ? ir::SampleType::CPU_TIME : measure);
  if (type.role() == ir::SampleType::SAMPLE_COUNT) type.set_interval(factor);
  type.set_role(ir::SampleType::WEIGHT);
  int64_t filtered_out = 0;
  type.set_filtered_out(
      __builtin_mul_overflow(type.filtered_out(), factor, &filtered_out) ? 0 : filtered_out);
  const int time = profile.AddType(std::move(type));
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    if (drops_idle && profile.FrameName(profile.leaf(profile.stack_of(sample))) == "(idle)")
      continue;
    if (__builtin_mul_overflow(profile.value(sample, source), factor,
                               &profile.mutable_value(sample, time)))
      return SumOverflowError({std::string(NameOfTime(measure))});
  }
  RETURN_IF_ERROR(Validate(profile.data()));
  return time;
}

}  // namespace

absl::string_view NameOfTime(ir::SampleType::Measure measure) {
  if (measure == ir::SampleType::CPU_TIME || measure == ir::SampleType::CPU_AND_IDLE_TIME)
    return kCpuType;
  if (measure == ir::SampleType::OFF_CPU_TIME) return "offcpu-time";
  return measure == ir::SampleType::WALL_TIME ? "wall" : "";
}

bool CanStandForCpuTime(ir::SampleType::Measure measure) {
  return NameOfTime(measure) == kCpuType || measure == ir::SampleType::UNKNOWN ||
         measure == ir::SampleType::EVENT;
}

absl::Status ApplyRate(double hertz, Profile& profile, Diagnostics& diagnostics) {
  if (SizeOfUnit(profile.type_unit(profile.default_type())).is_time()) return absl::OkStatus();
  const int samples = profile.FindType(kSamplesType);
  const ir::SampleType::Measure stated =
      samples >= 0 ? profile.type(samples).measure() : ir::SampleType::MEMORY;
  // A dump shows the threads that wait too.
  const ir::SampleType::Measure measure = CanStandForCpuTime(stated) ? ir::SampleType::CPU_TIME
                                          : stated == ir::SampleType::THREADS
                                              ? ir::SampleType::WALL_TIME
                                              : stated;
  if (NameOfTime(measure).empty() || profile.FindType(NameOfTime(measure)) >= 0) {
    return InputError(
        absl::StrCat("a rate needs counts of samples that a timer took, and this input has ",
                     Quoted(profile.type_name(profile.default_type()))));
  }
  if (const int64_t period = PeriodHiddenInCounts(profile, samples); period > 0) {
    diagnostics.Report(
        Code::kUnlikeWeights,
        absl::StrCat("every count is a multiple of ", period, ", as if it were a time already; ",
                     "if so, replace --rate with --type-name cpu --type-unit nanoseconds"));
  }
  const int64_t own = MeasuresTime(profile.type(samples)) ? profile.type(samples).interval() : 0;
  const int64_t interval = own > 0 ? own : std::llround(1e9 / hertz);
  ASSIGN_OR_RETURN(const int time, AddTime(samples, interval, "nanoseconds", measure, profile));
  if (stated == ir::SampleType::UNKNOWN || stated == ir::SampleType::EVENT)
    profile.mutable_type(samples).set_measure(measure);
  profile.mutable_type(samples).set_interval(interval);
  profile.SetDefaultType(time);
  ir::Metadata& metadata = profile.mutable_metadata();
  metadata.set_period_type(profile.type(time).name());
  metadata.set_period_unit(profile.type(time).unit());
  metadata.set_period(interval);
  return absl::OkStatus();
}

absl::StatusOr<bool> AddSpareTime(Profile& profile) {
  const int source = profile.default_type();
  const ir::SampleType type = profile.type(source);
  if (!MeasuresTime(type) || profile.FindType(NameOfTime(type.measure())) >= 0) return false;
  const bool counts = type.role() == ir::SampleType::SAMPLE_COUNT;
  if (counts ? type.interval() == 0 : type.measure() != ir::SampleType::CPU_AND_IDLE_TIME)
    return false;
  profile.SetDefaultType(source);
  RETURN_IF_ERROR(AddTime(source, counts ? type.interval() : 1,
                          counts ? "nanoseconds" : profile.type_unit(source), type.measure(),
                          profile)
                      .status());
  return true;
}

double WeightOfOneSample(const Profile& profile) {
  const int index = profile.default_type();
  const ir::SampleType& type = profile.type(index);
  const double stored_unit =
      InUnits(static_cast<double>(SizeOfUnit(profile.type_unit(index)).size), type.decimals());
  if (type.role() != ir::SampleType::SAMPLE_COUNT)
    return static_cast<double>(type.interval()) / stored_unit;
  if (const int64_t period = PeriodHiddenInCounts(profile, index); period > 0)
    return static_cast<double>(period);
  return stored_unit == 1 && profile.Total(index) <= kMostSamples ? 1 : 0;
}

}  // namespace profconv
