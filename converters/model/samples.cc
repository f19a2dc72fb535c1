#include "converters/model/samples.h"

#include "converters/model/sample_index.h"

namespace profconv {

void KeepTypes(absl::Span<const int> types, Profile& profile) {
  google::protobuf::RepeatedField<int64_t> values;
  values.Reserve(static_cast<int>(profile.sample_count() * types.size()));
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    for (const int type : types) values.Add(profile.value(sample, type));
  }
  google::protobuf::RepeatedPtrField<ir::SampleType> kept;
  for (const int type : types) *kept.Add() = profile.type(type);

  ir::Profile& data = profile.mutable_data();
  data.mutable_samples()->mutable_values()->Swap(&values);
  data.mutable_sample_types()->Swap(&kept);
  if (profile.FindType(profile.string(data.metadata().default_sample_type())) < 0) {
    data.mutable_metadata()->clear_default_sample_type();
  }
}

void DropOrder(Profile& profile) {
  if (!profile.ordered()) return;
  const int types = profile.type_count();
  ir::Samples sums;
  SampleIndex rows;
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    const StackId stack = profile.stack_of(sample);
    const LabelSetId labels = profile.labels_of(sample);
    const int row = static_cast<int>(rows.FindOrInsert(stack, labels, sums));
    if (row == sums.stack_size()) {
      sums.add_stack(stack);
      sums.add_labels(labels);
      sums.mutable_values()->Resize((row + 1) * types, 0);
    }
    for (int type = 0; type < types; ++type) {
      (*sums.mutable_values())[row * types + type] += profile.value(sample, type);
    }
  }
  profile.mutable_data().mutable_samples()->Swap(&sums);
}

}  // namespace profconv
