#include "converters/transforms/diff.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/model/samples.h"
#include "converters/model/units.h"
#include "converters/model/validator.h"
#include "converters/transforms/canonical.h"
#include "converters/transforms/judge.h"
#include "converters/transforms/sample_types.h"
#include "converters/transforms/tables.h"

namespace profconv {
namespace {

// Folded "counts" that add up to more are sums of periods: no recording has so many samples.
constexpr int64_t kMostSamples = 100'000'000;

// The stored weight of one sample in the default type, or 0 if the input does not tell.
double WeightOfOneSample(const Profile& profile, const Sampling& sampling) {
  const int type = profile.default_type();
  const UnitSize unit = SizeOfUnit(profile.type_unit(type));
  const double stored_unit = InUnits(static_cast<double>(unit.size), profile.type(type).decimals());
  if (profile.type_name(type) != kSamplesType || !unit.is_count())
    return sampling.unit == unit.kind ? sampling.period / stored_unit : 0;
  if (const int64_t period = PeriodHiddenInCounts(profile, type); period > 0)
    return static_cast<double>(period);
  return stored_unit == 1 && profile.Total(type) <= kMostSamples ? 1 : 0;
}

__int128 SumOfTotals(absl::Span<const DiffRun> runs, int type) {
  __int128 sum = 0;
  for (const DiffRun& run : runs) sum += run.totals[type];
  return sum;
}

std::vector<LabelSetId> ComparableLabels(const Profile& side, ProfileBuilder& builder) {
  std::vector<LabelSetId> sets(side.label_set_count());
  const auto intern = [&](StringId id) { return builder.InternString(side.string(id)); };
  for (LabelSetId id = 1; id < sets.size(); ++id) {
    std::vector<Label> labels = side.labels(id);
    std::stable_sort(labels.begin(), labels.end(), [&](const Label& a, const Label& b) {
      return side.string(a.key) < side.string(b.key);
    });
    std::vector<Label> kept;
    for (const Label& label : labels) {
      const absl::string_view key = side.string(label.key);
      if (key != kPidLabel && key != kTidLabel && key != kCpuLabel)
        kept.push_back({intern(label.key), intern(label.text), label.number, intern(label.unit)});
    }
    sets[id] = builder.InternLabels(kept);
  }
  return sets;
}

// Adds the names of the frames that any run marks as the kernel's. Folded text has no such marks,
// and a frame must get the same marks in every run to be matched.
void AddKernelNames(absl::Span<const DiffRun> runs, absl::flat_hash_set<std::string>& names) {
  for (const DiffRun& run : runs) {
    for (LocationId id = 1; id < run.profile.location_count(); ++id) {
      if ((run.profile.location(id).marks & ir::KERNEL) != 0)
        names.insert(run.profile.FrameName(id));
    }
  }
  names.erase(kUnknown);
}

void AddByName(const Profile& side, int first_type, const absl::flat_hash_set<std::string>& kernel,
               ProfileBuilder& builder) {
  const std::vector<LabelSetId> labels = ComparableLabels(side, builder);
  std::vector<LocationId> frames(side.location_count());
  const auto step = [&](StackId caller, StackId stack) {
    LocationId& frame = frames[side.leaf(stack)];
    if (frame == 0) {
      const std::string name = side.FrameName(side.leaf(stack));
      frame = builder.InternFrame(
          {.name = name, .marks = kernel.contains(name) ? uint32_t{ir::KERNEL} : 0U});
    }
    return builder.Push(caller, frame);
  };
  StackMap stacks(side);
  for (SampleId sample = 0; sample < side.sample_count(); ++sample) {
    const SampleId row =
        builder.Sample(stacks.Get(side.stack_of(sample), step), labels[side.labels_of(sample)]);
    for (int type = 0; type < side.type_count(); ++type)
      builder.Add(row, first_type + type, side.value(sample, type));
  }
}

// Rounds the running sum, not each value, so that the errors do not add up.
absl::Status ScaleType(int type, __int128 numerator, __int128 denominator, Profile& profile) {
  if (numerator == denominator) return absl::OkStatus();
  const auto cannot = [&](absl::string_view cause) {
    return InputError(absl::StrCat("cannot normalize ", Quoted(profile.type_name(type)), ": ",
                                   cause, "; --sample-type picks another type"));
  };
  if (numerator <= 0 || denominator <= 0) return cannot("a total is not above zero");
  if (numerator > INT64_MAX) return cannot("its total does not fit in 64 bits");
  auto& values = *profile.mutable_data().mutable_samples()->mutable_values();
  __int128 sum = 0;
  __int128 scaled_sum = 0;
  for (int at = type; at < values.size(); at += profile.type_count()) {
    sum += values[at];
    const __int128 scaled =
        (sum * numerator + (sum < 0 ? -denominator : denominator) / 2) / denominator;
    if (__builtin_sub_overflow(scaled, std::exchange(scaled_sum, scaled), &values[at]))
      return cannot("its values would not fit in 64 bits");
  }
  return absl::OkStatus();
}

}  // namespace

DiffRun::DiffRun(Profile whole, const Sampling& sampling)
    : profile(std::move(whole)), sample_weight(WeightOfOneSample(profile, sampling)) {
  for (int type = 0; type < profile.type_count(); ++type) totals.push_back(profile.Total(type));
}

absl::StatusOr<Comparison> Comparison::Of(absl::Span<const DiffRun> before,
                                          absl::Span<const DiffRun> after, bool normalize) {
  const SampleTypes types = SampleTypes::Of(before.front().profile);
  const int width = before.front().profile.type_count();
  ProfileBuilder builder;
  types.AddTo(builder);
  types.AddTo(builder);
  RETURN_IF_ERROR(builder.status());
  builder.metadata().set_source_format(builder.InternString("diff"));
  absl::flat_hash_set<std::string> kernel;
  AddKernelNames(before, kernel);
  AddKernelNames(after, kernel);
  for (const DiffRun& run : before) AddByName(run.profile, 0, kernel, builder);
  for (const DiffRun& run : after) AddByName(run.profile, width, kernel, builder);
  ASSIGN_OR_RETURN(Profile both, std::move(builder).Finish());
  RETURN_IF_ERROR(Canonicalize(both));
  for (int type = 0; type < width; ++type) {
    RETURN_IF_ERROR(ScaleType(type, 1, std::ssize(before), both));
    RETURN_IF_ERROR(normalize ? ScaleType(width + type, SumOfTotals(before, type),
                                          SumOfTotals(after, type) * std::ssize(before), both)
                              : ScaleType(width + type, 1, std::ssize(after), both));
  }
  RETURN_IF_ERROR(Validate(both.data()));
  return Comparison(std::move(both));
}

absl::StatusOr<Profile> Comparison::Difference() && {
  const int width = both_.type_count() / 2;
  auto& values = *both_.mutable_data().mutable_samples()->mutable_values();
  for (int row = 0; row < values.size(); row += 2 * width) {
    for (int at = row; at < row + width; ++at) {
      if (__builtin_sub_overflow(values[at + width], values[at], &values[at]))
        return InputError("a difference does not fit in 64 bits");
    }
  }
  std::vector<int> types(width);
  std::iota(types.begin(), types.end(), 0);
  KeepTypes(types, both_);
  RETURN_IF_ERROR(Validate(both_.data()));
  return std::move(both_);
}

absl::StatusOr<Profile> Comparison::SideBySide() && {
  const int type = both_.default_type();
  KeepTypes({type, type + both_.type_count() / 2}, both_);
  ir::Profile& data = both_.mutable_data();
  data.mutable_sample_types(0)->set_name(AppendString(kBeforeType, both_));
  data.mutable_sample_types(1)->set_name(AppendString(kAfterType, both_));
  data.mutable_metadata()->set_default_sample_type(both_.type(1).name());
  return std::move(both_);
}

Changes CompareFunctions(absl::Span<const DiffRun> before, absl::Span<const DiffRun> after,
                         bool normalize, const Gate& gate) {
  const Profile& first = before.front().profile;
  const int type = first.default_type();
  const double mean_total =
      static_cast<double>(SumOfTotals(before, type)) / static_cast<double>(before.size());
  const auto weigh = [&](absl::Span<const DiffRun> runs) {
    std::vector<RunWeights> weights;
    for (const DiffRun& run : runs) {
      const auto total = static_cast<double>(run.totals[type]);
      const double factor = normalize && total > 0 ? mean_total / total : 1;
      weights.push_back({FunctionTable::Of(run.profile),
                         InUnits(factor, first.type(type).decimals()), run.sample_weight});
    }
    return weights;
  };
  Changes changes = JudgeChanges(weigh(before), weigh(after), gate);
  changes.type_name = std::string(first.type_name(type));
  changes.unit = std::string(first.type_unit(type));
  return changes;
}

}  // namespace profconv
