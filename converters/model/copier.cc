#include "converters/model/copier.h"

#include <optional>
#include <utility>

#include "converters/base/status.h"

namespace profconv {

Copier::Copier(const Profile& from, ProfileBuilder& to)
    : from_(from),
      to_(to),
      strings_(from.string_count()),
      mappings_(from.mapping_count()),
      functions_(from.function_count()),
      locations_(from.location_count()),
      calls_(from.location_count()),
      label_sets_(from.label_set_count()),
      stacks_(from) {}

StringId Copier::CopyString(StringId id) {
  if (strings_[id] == 0) strings_[id] = to_.InternString(from_.string(id));
  return strings_[id];
}

MappingId Copier::CopyMapping(MappingId id) {
  if (id == 0 || mappings_[id] != 0) return mappings_[id];
  ir::Mapping mapping = from_.mapping(id);
  mapping.set_file(CopyString(mapping.file()));
  mapping.set_build_id(CopyString(mapping.build_id()));
  return mappings_[id] = to_.InternMapping(mapping);
}

FunctionId Copier::CopyFunction(FunctionId id) {
  if (id == 0 || functions_[id] != 0) return functions_[id];
  return functions_[id] = CopyFunction(from_.function(id));
}

FunctionId Copier::CopyFunction(const Function& function) {
  return to_.InternFunction({CopyString(function.name), CopyString(function.system_name),
                             CopyString(function.file), function.start_line,
                             function.start_column});
}

LocationId Copier::CopyLocation(LocationId id) {
  if (id == 0 || locations_[id] != 0) return locations_[id];
  Location location = from_.location(id);
  location.function = CopyFunction(location.function);
  location.mapping = CopyMapping(location.mapping);
  return locations_[id] = to_.InternLocation(location);
}

LocationId Copier::CopyAsCall(LocationId id) {
  if (calls_[id] != 0) return calls_[id];
  Location location = from_.location(id);
  location.function = CopyFunction(location.function);
  location.mapping = CopyMapping(location.mapping);
  location.marks &= ~uint32_t{ir::INLINED | ir::JOINED};
  return calls_[id] = to_.InternLocation(location);
}

StackId Copier::CopyStack(StackId id) {
  return stacks_.Get(id, [&](StackId caller, StackId stack) {
    return to_.Push(caller, CopyLocation(from_.leaf(stack)));
  });
}

LabelSetId Copier::CopyLabels(LabelSetId id) {
  if (id == 0 || label_sets_[id] != 0) return label_sets_[id];
  std::vector<Label> labels = from_.labels(id);
  for (Label& label : labels) {
    label = {CopyString(label.key), CopyString(label.text), label.number, CopyString(label.unit)};
  }
  return label_sets_[id] = to_.InternLabels(labels);
}

void Copier::CopySampleTypes() {
  for (int type = 0; type < from_.type_count(); ++type) {
    to_.AddSampleTypeLike(from_.type(type), from_.type_name(type), from_.type_unit(type));
  }
}

void Copier::CopyMetadata() {
  ir::Metadata& copy = to_.metadata() = from_.metadata();
  copy.set_source_format(CopyString(copy.source_format()));
  for (StringId& line : *copy.mutable_source_header()) line = CopyString(line);
  for (ir::DeclaredCount& count : *copy.mutable_declared())
    count.set_name(CopyString(count.name()));
  copy.set_default_sample_type(CopyString(copy.default_sample_type()));
  copy.set_period_type(CopyString(copy.period_type()));
  copy.set_period_unit(CopyString(copy.period_unit()));
  for (StringId& line : *copy.mutable_comments()) line = CopyString(line);
  copy.set_drop_frames(CopyString(copy.drop_frames()));
  copy.set_keep_frames(CopyString(copy.keep_frames()));
  copy.set_doc_url(CopyString(copy.doc_url()));
}

void Copier::CopySample(SampleId id, StackId stack, LabelSetId labels) {
  std::optional<int64_t> time;
  if (from_.has_times()) time = from_.time_of(id);
  const SampleId copy =
      from_.ordered() ? to_.Event(stack, labels, time) : to_.Sample(stack, labels);
  for (int type = 0; type < from_.type_count(); ++type) to_.Add(copy, type, from_.value(id, type));
}

Rebuild::Rebuild(const Profile& from, MemoryBudget* budget)
    : old(from), builder(Detail::All(), budget), copy(from, builder) {
  copy.CopySampleTypes();
  copy.CopyMetadata();
  for (MappingId id = 1; id < from.mapping_count(); ++id) copy.CopyMapping(id);
}

absl::Status Rebuild::Into(Profile& profile) {
  ASSIGN_OR_RETURN(profile, std::move(builder).Finish());
  return absl::OkStatus();
}

}  // namespace profconv
