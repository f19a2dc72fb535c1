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
#include "converters/model/validator.h"
#include "converters/transforms/canonical.h"
#include "converters/transforms/sample_types.h"

namespace profconv {
namespace {

absl::Status ConvertSide(const SampleTypes& common, DiffSide& side) {
  const SampleTypes own = SampleTypes::Of(side.profile);
  auto& values = *side.profile.mutable_data().mutable_samples()->mutable_values();
  RETURN_IF_ERROR(ConvertValues(own, common, absl::MakeSpan(values.mutable_data(), values.size())));
  return ConvertValues(own, common, absl::MakeSpan(side.totals));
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

// The names that either side has in the kernel. A side from folded text may not know.
absl::flat_hash_set<std::string> KernelNames(const Profile& before, const Profile& after) {
  absl::flat_hash_set<std::string> names;
  for (const Profile* side : {&before, &after}) {
    for (LocationId id = 1; id < side->location_count(); ++id) {
      if ((side->location(id).marks & ir::KERNEL) != 0) names.insert(side->FrameName(id));
    }
  }
  names.erase(kUnknown);
  return names;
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
absl::Status ScaleType(int type, int64_t numerator, int64_t denominator, Profile& profile) {
  if (numerator == denominator) return absl::OkStatus();
  const auto cannot = [&](absl::string_view cause) {
    return InputError(absl::StrCat("cannot normalize ", Quoted(profile.type_name(type)), ": ",
                                   cause, "; --sample-type picks another type"));
  };
  if (numerator <= 0 || denominator <= 0) return cannot("a total is not above zero");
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

DiffSide::DiffSide(Profile whole) : profile(std::move(whole)) {
  for (int type = 0; type < profile.type_count(); ++type) totals.push_back(profile.Total(type));
}

absl::StatusOr<Comparison> Comparison::Of(DiffSide before, DiffSide after, bool normalize) {
  const SampleTypes baseline = SampleTypes::Of(before.profile);
  ASSIGN_OR_RETURN(SampleTypes common, CommonTypes(baseline, SampleTypes::Of(after.profile)));
  common.default_name = baseline.default_name;
  RETURN_IF_ERROR(ConvertSide(common, before));
  RETURN_IF_ERROR(ConvertSide(common, after));
  const int width = before.profile.type_count();
  ProfileBuilder builder;
  common.AddTo(builder);
  common.AddTo(builder);
  RETURN_IF_ERROR(builder.status());
  builder.metadata().set_source_format(builder.InternString("diff"));
  const absl::flat_hash_set<std::string> kernel = KernelNames(before.profile, after.profile);
  AddByName(before.profile, 0, kernel, builder);
  AddByName(after.profile, width, kernel, builder);
  ASSIGN_OR_RETURN(Profile both, std::move(builder).Finish());
  RETURN_IF_ERROR(Canonicalize(both));
  for (int type = 0; normalize && type < width; ++type)
    RETURN_IF_ERROR(ScaleType(width + type, before.totals[type], after.totals[type], both));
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
  for (const int side : {0, 1}) {
    data.mutable_sample_types(side)->set_name(both_.string_count());
    const absl::string_view name = side == 0 ? kBeforeType : kAfterType;
    data.add_strings(name.data(), name.size());
  }
  data.mutable_metadata()->set_default_sample_type(both_.type(1).name());
  return std::move(both_);
}

}  // namespace profconv
