#include "converters/transforms/diff.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/model/units.h"
#include "converters/model/validator.h"
#include "converters/report/changes.h"
#include "converters/transforms/canonical.h"
#include "converters/transforms/sample_types.h"
#include "converters/transforms/sampling.h"

namespace profconv {
namespace {

// More batches would say little more about the noise, and each needs memory for its stacks.
constexpr size_t kMostBatchesOfSide = 12;

// Like kAfterLabel, it can be no other label's key.
constexpr absl::string_view kBatchLabel("batch\0", 6);

// For each label set, the number of its batch.
std::vector<size_t> BatchesOfLabels(const Profile& merged) {
  std::vector<size_t> batches(merged.label_set_count());
  for (LabelSetId id = 1; id < batches.size(); ++id) {
    for (const Label& label : merged.labels(id)) {
      if (merged.string(label.key) == kBatchLabel) batches[id] = label.number;
    }
  }
  return batches;
}

std::vector<LabelSetId> ComparableLabels(const Profile& merged, ProfileBuilder& builder) {
  std::vector<LabelSetId> sets(merged.label_set_count());
  const auto intern = [&](StringId id) { return builder.InternString(merged.string(id)); };
  for (LabelSetId id = 1; id < sets.size(); ++id) {
    std::vector<Label> kept;
    for (const Label& label : merged.labels(id)) {
      const absl::string_view key = merged.string(label.key);
      if (key != kBatchLabel && key != kAfterLabel && !IsThreadIdOrCpu(key))
        kept.push_back({intern(label.key), intern(label.text), label.number, intern(label.unit)});
    }
    sets[id] = builder.InternLabels(kept);
  }
  return sets;
}

// For each location, a frame that has only its name. Folded text does not mark the kernel, so a
// name gets that mark if any run gives it.
std::vector<LocationId> FramesByName(const Profile& merged, ProfileBuilder& builder) {
  absl::flat_hash_set<std::string> kernel;
  for (LocationId id = 1; id < merged.location_count(); ++id) {
    if ((merged.location(id).marks & ir::KERNEL) != 0) kernel.insert(merged.FrameName(id));
  }
  kernel.erase(kUnknown);
  std::vector<LocationId> frames(merged.location_count());
  for (LocationId id = 1; id < frames.size(); ++id) {
    const std::string name = merged.FrameName(id);
    frames[id] = builder.InternFrame(
        {.name = name, .marks = kernel.contains(name) ? uint32_t{ir::KERNEL} : 0U});
  }
  return frames;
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

  __int128 sum = 0;
  __int128 scaled_sum = 0;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    sum += profile.value(sample, type);
    const __int128 scaled =
        (sum * numerator + (sum < 0 ? -denominator : denominator) / 2) / denominator;
    if (__builtin_sub_overflow(scaled, std::exchange(scaled_sum, scaled),
                               &profile.mutable_value(sample, type)))
      return cannot("its values would not fit in 64 bits");
  }
  return absl::OkStatus();
}

}  // namespace

Comparison::Comparison(size_t runs_before, size_t runs_after) : runs_{runs_before, runs_after} {
  for (const Side side : {kBefore, kAfter}) {
    const size_t first = batches_.size();
    const size_t count = std::min(runs_[side], kMostBatchesOfSide);
    batches_.resize(first + count, {.side = side, .runs = 0});
    for (size_t run = 0; run < runs_[side]; ++run)
      ++batches_[batch_of_run_.emplace_back(first + run * count / runs_[side])].runs;
  }
}

void Comparison::MarkRun(size_t run, Profile& profile) const {
  const Label batch{.key = profile.AddString(kBatchLabel),
                    .number = static_cast<int64_t>(batch_of_run_[run])};
  const Label after{.key = profile.AddString(kAfterLabel), .number = 1};
  profile.EditLabels([&](std::vector<Label>& labels) {
    std::erase_if(labels,
                  [&](const auto& label) { return profile.string(label.key) == kBatchLabel; });
    labels.push_back(batch);
    if (run >= runs_[kBefore]) labels.push_back(after);
  });
}

void Comparison::NoteTotals(const Profile& merged) {
  totals_.assign(batches_.size(), std::vector<int64_t>(merged.type_count()));
  const std::vector<size_t> batch_of = BatchesOfLabels(merged);
  for (SampleId sample = 0; sample < merged.sample_count(); ++sample) {
    for (int type = 0; type < merged.type_count(); ++type)
      totals_[batch_of[merged.labels_of(sample)]][type] += merged.value(sample, type);
  }
  sample_weight_ = WeightOfOneSample(merged);
}

__int128 Comparison::TotalOf(Side side, int type) const {
  __int128 sum = 0;
  for (size_t i = 0; i < batches_.size(); ++i)
    sum += batches_[i].side == side ? totals_[i][type] : 0;
  return sum;
}

Changes Comparison::Judge(const Profile& merged, bool normalize, const Gate& gate) const {
  const int type = merged.default_type();
  const double mean_total =
      static_cast<double>(TotalOf(kBefore, type)) / static_cast<double>(runs_[kBefore]);
  std::vector<Batch> batches = batches_;
  double largest_scale = 0;
  for (size_t i = 0; i < batches.size(); ++i) {
    const double total =
        static_cast<double>(totals_[i][type]) / static_cast<double>(batches[i].runs);
    batches[i].type = type;
    batches[i].scale =
        InUnits(normalize && total > 0 ? mean_total / total : 1, merged.type(type).decimals());
    largest_scale = std::max(largest_scale, batches[i].scale);
  }
  const std::vector<size_t> batch_of = BatchesOfLabels(merged);
  for (SampleId sample = 0; sample < merged.sample_count(); ++sample)
    batches[batch_of[merged.labels_of(sample)]].samples.push_back(sample);
  return JudgeChanges(merged, batches, sample_weight_ * largest_scale, gate);
}

absl::StatusOr<Profile> Comparison::BothSides(const Profile& merged, bool normalize) const {
  const SampleTypes types = SampleTypes::Of(merged);
  const int width = merged.type_count();
  ProfileBuilder builder;
  types.AddTo(builder);
  types.AddTo(builder);
  RETURN_IF_ERROR(builder.status());
  builder.metadata().set_source_format(builder.InternString("diff"));
  builder.metadata().set_incomplete(merged.metadata().incomplete());

  const std::vector<size_t> batch_of = BatchesOfLabels(merged);
  const std::vector<LabelSetId> labels = ComparableLabels(merged, builder);
  const std::vector<LocationId> frames = FramesByName(merged, builder);
  const auto step = [&](StackId caller, StackId stack) {
    return builder.Push(caller, frames[merged.leaf(stack)]);
  };
  StackMap stacks(merged);
  for (SampleId sample = 0; sample < merged.sample_count(); ++sample) {
    const SampleId row =
        builder.Sample(stacks.Get(merged.stack_of(sample), step), labels[merged.labels_of(sample)]);
    const int first = batches_[batch_of[merged.labels_of(sample)]].side == kAfter ? width : 0;
    for (int type = 0; type < width; ++type)
      builder.Add(row, first + type, merged.value(sample, type));
  }
  ASSIGN_OR_RETURN(Profile both, std::move(builder).Finish());
  RETURN_IF_ERROR(Canonicalize(both));
  for (int type = 0; type < width; ++type) {
    RETURN_IF_ERROR(ScaleType(type, 1, runs_[kBefore], both));
    RETURN_IF_ERROR(normalize ? ScaleType(width + type, TotalOf(kBefore, type),
                                          TotalOf(kAfter, type) * runs_[kBefore], both)
                              : ScaleType(width + type, 1, runs_[kAfter], both));
  }
  RETURN_IF_ERROR(Validate(both.data()));
  return both;
}

absl::StatusOr<Profile> Comparison::Difference(const Profile& merged, bool normalize) const {
  ASSIGN_OR_RETURN(Profile both, BothSides(merged, normalize));
  std::vector<int> types(merged.type_count());
  std::iota(types.begin(), types.end(), 0);
  for (SampleId sample = 0; sample < both.sample_count(); ++sample) {
    for (const int type : types) {
      int64_t& value = both.mutable_value(sample, type);
      if (__builtin_sub_overflow(both.value(sample, type + merged.type_count()), value, &value))
        return InputError("a difference does not fit in 64 bits");
    }
  }
  both.KeepTypes(types);
  RETURN_IF_ERROR(Validate(both.data()));
  return both;
}

absl::StatusOr<Profile> Comparison::SideBySide(const Profile& merged, bool normalize) const {
  ASSIGN_OR_RETURN(Profile both, BothSides(merged, normalize));
  both.KeepTypes({merged.default_type(), merged.default_type() + merged.type_count()});
  for (const Side side : {kBefore, kAfter}) {
    both.mutable_type(side).set_name(both.AddString(side == kBefore ? kBeforeType : kAfterType));
    both.mutable_type(side).set_role(side == kBefore ? ir::SampleType::BEFORE
                                                     : ir::SampleType::AFTER);
  }
  both.SetDefaultType(kAfter);
  return both;
}

}  // namespace profconv
