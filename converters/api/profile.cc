#include "profconv/profile.h"

#include <utility>

#include "converters/api/bridge.h"
#include "converters/model/builder.h"
#include "converters/model/meaning.h"
#include "converters/model/validator.h"

namespace profconv::v1 {

struct Profile::Data {
  profconv::Profile profile;
  std::vector<SampleType> types;
};

Profile ProfileAccess::Wrap(profconv::Profile profile) {
  std::vector<SampleType> types;
  types.reserve(profile.type_count());
  for (int index = 0; index < profile.type_count(); ++index) {
    const ir::SampleType& type = profile.type(index);
    types.push_back({.name = std::string(profile.type_name(index)),
                     .unit = std::string(profile.type_unit(index)),
                     .decimals = static_cast<int>(type.decimals()),
                     .estimated = type.accuracy() == ir::SampleType::ESTIMATED,
                     .inclusive = type.accuracy() == ir::SampleType::INCLUSIVE});
  }
  return Profile(
      std::make_shared<Profile::Data>(Profile::Data{std::move(profile), std::move(types)}));
}

const profconv::Profile& ProfileAccess::Unwrap(const Profile& profile) {
  return profile.data_->profile;
}

Profile::Profile(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

const std::vector<SampleType>& Profile::sample_types() const { return data_->types; }
size_t Profile::default_type() const { return data_->profile.default_type(); }
size_t Profile::sample_count() const { return data_->profile.sample_count(); }

int64_t Profile::Total(size_t type) const {
  if (type >= data_->types.size()) throw Error("there is no sample type " + std::to_string(type));
  return data_->profile.Total(static_cast<int>(type));
}

Sample Profile::GetSample(size_t index) const {
  if (index >= sample_count()) throw Error("there is no sample " + std::to_string(index));
  const profconv::Profile& profile = data_->profile;
  const auto text = [&](StringId id) { return std::string(profile.string(id)); };
  Sample sample;
  std::vector<LocationId> frames;
  profile.Unwind(profile.stack_of(index), frames);
  for (auto id = frames.rbegin(); id != frames.rend(); ++id) {
    const Location location = profile.location(*id);
    sample.frames.push_back({.name = profile.FrameName(*id),
                             .binary = std::string(profile.BinaryOf(*id)),
                             .address = location.address,
                             .file = text(profile.function(location.function).file),
                             .line = location.line});
  }
  for (int type = 0; type < profile.type_count(); ++type) {
    sample.values.push_back(profile.value(index, type));
  }
  for (const profconv::Label& label : profile.labels(profile.labels_of(index))) {
    sample.labels.push_back({text(label.key), text(label.text), label.number, text(label.unit)});
  }
  if (profile.has_times()) sample.time = profile.time_of(index);
  return sample;
}

struct ProfileBuilder::State {
  profconv::ProfileBuilder builder;
};

ProfileBuilder::ProfileBuilder(const std::vector<SampleType>& types)
    : state_(std::make_unique<State>()) {
  if (types.empty()) throw Error("a profile needs a sample type");
  profconv::ProfileBuilder& builder = state_->builder;
  for (const SampleType& type : types) {
    if (type.name.empty() || builder.profile().FindType(type.name) >= 0) {
      throw Error("each sample type needs a name of its own");
    }
    const int index = builder.AddSampleType(type.name, type.unit,
                                            type.inclusive   ? ir::SampleType::INCLUSIVE
                                            : type.estimated ? ir::SampleType::ESTIMATED
                                                             : ir::SampleType::EXACT);
    ThrowIfError(builder.status());
    builder.sample_type(index).set_decimals(type.decimals);
  }
  builder.metadata().set_default_sample_type(builder.InternString(types.back().name));
}

ProfileBuilder::ProfileBuilder(ProfileBuilder&&) noexcept = default;
ProfileBuilder& ProfileBuilder::operator=(ProfileBuilder&&) noexcept = default;
ProfileBuilder::~ProfileBuilder() = default;

void ProfileBuilder::Add(const Sample& sample) {
  if (state_ == nullptr) throw Error("the builder is used up");
  profconv::ProfileBuilder& builder = state_->builder;
  const profconv::Profile& so_far = builder.profile();
  if (std::ssize(sample.values) != so_far.type_count()) {
    throw Error("a sample needs one value for each sample type");
  }
  if (so_far.sample_count() > 0 && so_far.has_times() != sample.time.has_value()) {
    throw Error("either all samples have a time, or none has");
  }
  StackId stack = 0;
  for (const Frame& frame : sample.frames) {
    if (frame.name.empty()) throw Error("a frame needs a name");
    stack = builder.Push(stack, builder.InternFrame({.name = frame.name,
                                                     .binary = frame.binary,
                                                     .address = frame.address,
                                                     .file = frame.file,
                                                     .line = frame.line}));
  }
  std::vector<profconv::Label> labels;
  labels.reserve(sample.labels.size());
  for (const Label& label : sample.labels) {
    if (label.key.empty() || (!label.text.empty() && label.number != 0)) {
      throw Error("a label needs a key, and has either a text or a number");
    }
    labels.push_back({builder.InternString(label.key), builder.InternString(label.text),
                      label.number, builder.InternString(label.unit)});
  }
  const LabelSetId set = builder.InternLabels(labels);
  const SampleId row =
      sample.time.has_value() ? builder.Event(stack, set, sample.time) : builder.Sample(stack, set);
  for (int type = 0; type < so_far.type_count(); ++type)
    builder.Add(row, type, sample.values[type]);
  ThrowIfError(builder.status());
}

Profile ProfileBuilder::Finish() {
  const std::unique_ptr<State> state = std::move(state_);
  if (state == nullptr) throw Error("the builder is used up");
  profconv::Profile profile = ValueOrThrow(std::move(state->builder).Finish());
  if (profile.sample_count() == 0) throw Error("the profile has no samples");
  ThrowIfError(Validate(profile.data()));
  InferMeaning(profile);
  return ProfileAccess::Wrap(std::move(profile));
}

}  // namespace profconv::v1
