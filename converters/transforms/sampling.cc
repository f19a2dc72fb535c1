#include "converters/transforms/sampling.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/units.h"
#include "converters/model/validator.h"
#include "converters/transforms/sample_types.h"
#include "converters/transforms/tables.h"

namespace profconv {
namespace {

// Fixed periods that differ by less are one rate: 99 Hz and 100 Hz, or 997 Hz and 1000 Hz.
constexpr double kSameFixedPeriod = 1.05;
// With `perf record -F`, the period of an event such as cycles follows the clock of the CPU.
constexpr double kSameMeanPeriod = 2;

// A common factor of this size among this many stacks is neither chance nor a round number that
// somebody typed.
constexpr int64_t kSmallestHiddenPeriod = 10'000;
constexpr uint32_t kStacksToShowPeriod = 10;

std::string ListOfNames(const std::set<std::string>& names) {
  constexpr size_t kNamesListed = 4;
  std::vector<std::string> quoted;
  for (const std::string& name : names) {
    if (quoted.size() <= kNamesListed)
      quoted.push_back(quoted.size() < kNamesListed ? Quoted(name) : "more");
  }
  return absl::StrJoin(quoted, ", ");
}

}  // namespace

Sampling Sampling::Of(const Profile& profile, int event) {
  const int samples = profile.FindType(kSamplesType);
  const ir::Metadata& metadata = profile.metadata();
  if (samples < 0 || samples == event) {
    // pprof states a period. In a heap profile it is no weight of a sample, so only a time counts.
    const UnitSize unit = SizeOfUnit(profile.string(metadata.period_unit()));
    if (metadata.period() <= 0 || !unit.is_time()) return {};
    return {.event = std::string(profile.string(metadata.period_type())),
            .unit = std::string(unit.kind),
            .period = static_cast<double>(metadata.period()) * static_cast<double>(unit.size),
            .is_fixed = true};
  }
  const int64_t count = profile.Total(samples);
  const int64_t weight = profile.Total(event);
  if (count <= 0 || weight <= 0) return {};
  const UnitSize unit = SizeOfUnit(profile.type_unit(event));
  const auto total = [&](int64_t stored, int type) {
    return InUnits(static_cast<double>(stored), profile.type(type).decimals());
  };
  return {.event = std::string(profile.type_name(event)),
          .unit = std::string(unit.kind),
          .period = total(weight, event) * static_cast<double>(unit.size) / total(count, samples),
          .is_fixed = SampleTypes::Of(profile).types[event].IsCpuTime() ||
                      (unit.is_count() && weight % count == 0),
          .has_no_periods = unit.is_count() && weight == count};
}

int64_t PeriodHiddenInCounts(const Profile& profile, int type) {
  if (profile.sample_count() < kStacksToShowPeriod || profile.type(type).decimals() > 0) return 0;
  int64_t factor = 0;
  for (SampleId sample = 0; sample < profile.sample_count() && factor != 1; ++sample)
    factor = std::gcd(factor, profile.value(sample, type));
  return factor >= kSmallestHiddenPeriod ? factor : 0;
}

absl::Status AddCpuTime(double hertz, Profile& profile, Diagnostics& diagnostics) {
  const int width = profile.type_count();
  for (int type = 0; type < width; ++type) {
    if (SizeOfUnit(profile.type_unit(type)).is_time()) return absl::OkStatus();
  }
  const int samples = profile.FindType(kSamplesType);
  if (samples < 0 || profile.FindType(kCpuType) >= 0) {
    return InputError(absl::StrCat("a rate needs counts of samples, and this input has ",
                                   Quoted(profile.type_name(profile.default_type()))));
  }
  if (const int64_t period = PeriodHiddenInCounts(profile, samples); period > 0) {
    diagnostics.Report(
        Code::kUnlikeWeights,
        absl::StrCat("every count is a multiple of ", period, ", as if it were a time already; ",
                     "if so, replace --rate with --type-name cpu --type-unit nanoseconds"));
  }

  const int64_t nanoseconds = std::llround(1e9 / hertz);
  google::protobuf::RepeatedField<int64_t> values;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    for (int type = 0; type < width; ++type) values.Add(profile.value(sample, type));
    if (__builtin_mul_overflow(profile.value(sample, samples), nanoseconds, values.Add()))
      return SumOverflowError({std::string(kCpuType)});
  }
  ir::Profile& data = profile.mutable_data();
  data.mutable_samples()->mutable_values()->Swap(&values);
  ir::SampleType& time = *data.add_sample_types();
  time = profile.type(samples);
  time.set_name(AppendString(kCpuType, profile));
  time.set_unit(AppendString("nanoseconds", profile));
  ir::Metadata& metadata = *data.mutable_metadata();
  metadata.set_default_sample_type(time.name());
  metadata.set_period_type(time.name());
  metadata.set_period_unit(time.unit());
  metadata.set_period(nanoseconds);
  return Validate(data);
}

void LikenessCheck::Add(absl::string_view input_name, const Profile& profile,
                        const Sampling& sampling) {
  const int main_type = profile.default_type();
  for (int type = 0; type < profile.type_count(); ++type)
    (type == main_type ? default_names_ : other_names_).emplace(profile.type_name(type));
  if (sampling.has_no_periods) {
    if (without_periods_.empty()) without_periods_ = Printable(input_name);
    return;
  }
  // A period in nanoseconds says nothing about one in cycles.
  if (sampling.period == 0 || (shortest_ && shortest_->sampling.unit != sampling.unit)) return;
  if (!shortest_ || sampling.period < shortest_->sampling.period)
    shortest_ = {Printable(input_name), sampling};
  if (!longest_ || sampling.period > longest_->sampling.period)
    longest_ = {Printable(input_name), sampling};
}

bool LikenessCheck::RatesDiffer() const {
  if (!shortest_ || !longest_) return false;
  const bool fixed = shortest_->sampling.is_fixed && longest_->sampling.is_fixed;
  return longest_->sampling.period >
         shortest_->sampling.period * (fixed ? kSameFixedPeriod : kSameMeanPeriod);
}

void LikenessCheck::Finish(absl::Span<Profile* const> results, Diagnostics& diagnostics) const {
  const Profile& result = *results.front();
  ReportTypes(result, diagnostics);
  if (!shortest_ || !longest_) return;
  const bool counts_samples = result.type_name(result.default_type()) == kSamplesType;
  if (!counts_samples && !without_periods_.empty() && longest_->sampling.unit == "count") {
    diagnostics.Report(
        Code::kUnlikeWeights,
        absl::StrCat("each sample weighs 1 in ", without_periods_, " and its period in ",
                     longest_->input_name, "; print both with `perf script -F +period`, or ",
                     "if they were sampled at the same rate, use --sample-type samples"));
  }
  if (!RatesDiffer()) return;
  if (counts_samples) {
    const auto describe = [](const Witness& input) {
      const Sampling& sampling = input.sampling;
      return absl::StrCat(HumanTotal(sampling.period, sampling.unit, sampling.event), " in ",
                          input.input_name);
    };
    diagnostics.Report(Code::kUnlikeWeights,
                       absl::StrCat("the counts were taken at different rates: a sample is ",
                                    describe(*shortest_), " and ", describe(*longest_)));
  } else if (result.FindType(kSamplesType) >= 0 && shortest_->sampling.is_fixed &&
             longest_->sampling.is_fixed) {
    for (Profile* profile : results)
      DropTypes([](absl::string_view name) { return name == kSamplesType; }, *profile);
    diagnostics.Report(Code::kMergedTypes, "left out 'samples', as the rates differ");
  }
}

void LikenessCheck::FinishSum(Profile& sum, Diagnostics& diagnostics) const {
  Finish({&sum}, diagnostics);
  if (sum.type_name(sum.default_type()) == "share")
    diagnostics.Report(Code::kOverlap, "added up percentages, so each input weighs the same");
}

void LikenessCheck::ReportTypes(const Profile& result, Diagnostics& diagnostics) const {
  const auto is_missing = [&](const std::string& name) { return result.FindType(name) < 0; };
  if (std::any_of(default_names_.begin(), default_names_.end(), is_missing)) {
    diagnostics.Report(Code::kMergedTypes,
                       absl::StrCat("took ", ListOfNames(default_names_), " as CPU time"));
  }
  std::set<std::string> missing = other_names_;
  std::erase_if(missing, std::not_fn(is_missing));
  if (missing.empty()) return;
  diagnostics.Report(Code::kMergedTypes,
                     absl::StrCat("left out ", ListOfNames(missing), ", which some inputs lack"));
}

}  // namespace profconv
