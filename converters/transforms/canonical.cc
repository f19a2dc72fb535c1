#include "converters/transforms/canonical.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/model/preorder.h"

namespace profconv {
namespace {

// The rows of a table, sorted by their keys. Row 0 stays first.
template <typename KeyOf>
std::vector<uint32_t> SortedRows(uint32_t count, const KeyOf& key_of) {
  std::vector<std::pair<decltype(key_of(0)), uint32_t>> keyed;
  keyed.reserve(count);
  for (uint32_t row = 1; row < count; ++row) keyed.emplace_back(key_of(row), row);
  std::sort(keyed.begin(), keyed.end());
  std::vector<uint32_t> rows(1);
  for (const auto& entry : keyed) rows.push_back(entry.second);
  return rows;
}

// A builder numbers rows in the order of their first use, so copying them in order sorts them.
void CopyInOrder(const Profile& profile, Copier& copy) {
  const std::vector<uint32_t> text =
      Inverted(SortedRows(profile.string_count(), [&](StringId id) { return profile.string(id); }));
  const auto mapping_key = [&](MappingId id) {
    const ir::Mapping& row = profile.mapping(id);
    return std::tuple(text[row.file()], text[row.build_id()], row.memory_start(),
                      row.memory_limit(), row.file_offset(), row.has_functions(), row.has_files(),
                      row.has_lines(), row.has_inline_frames(), row.main());
  };
  const auto location_key = [&](LocationId id) {
    const Location row = profile.location(id);
    const Function function = profile.function(row.function);
    return std::tuple(text[function.name], text[function.system_name], text[function.file],
                      function.start_line, function.start_column, copy.CopyMapping(row.mapping),
                      row.address, row.line, row.column, row.marks);
  };
  const auto labels_key = [&](LabelSetId id) {
    std::vector<std::tuple<uint32_t, uint32_t, int64_t, uint32_t>> key;
    for (const Label& label : profile.labels(id))
      key.emplace_back(text[label.key], text[label.text], label.number, text[label.unit]);
    return key;
  };
  for (const MappingId id : SortedRows(profile.mapping_count(), mapping_key)) copy.CopyMapping(id);
  for (const LocationId id : SortedRows(profile.location_count(), location_key))
    copy.CopyLocation(id);
  for (const LabelSetId id : SortedRows(profile.label_set_count(), labels_key)) copy.CopyLabels(id);
}

// Stacks and samples are many and hold no repeats, so they are reordered, not interned again.
std::vector<StackId> PlaceStacks(const Profile& profile, Copier& copy, ir::Stacks& table) {
  std::vector<LocationId> locations(profile.location_count());
  for (LocationId id = 1; id < locations.size(); ++id) locations[id] = copy.CopyLocation(id);
  const auto frame_of = [&](StackId stack) { return locations[profile.leaf(stack)]; };
  std::vector<StackId> places = PreorderPlaces(profile.data().stacks().parent(), frame_of);
  table.mutable_parent()->Resize(static_cast<int>(places.size()), 0);
  table.mutable_location()->Resize(static_cast<int>(places.size()), 0);
  for (StackId stack = 1; stack < places.size(); ++stack) {
    table.set_parent(static_cast<int>(places[stack]), places[profile.parent(stack)]);
    table.set_location(static_cast<int>(places[stack]), frame_of(stack));
  }
  return places;
}

void PlaceSamples(const Profile& profile, const std::vector<StackId>& stacks, Copier& copy,
                  ir::Samples& table) {
  std::vector<std::pair<uint64_t, SampleId>> rows(profile.sample_count());
  for (SampleId id = 0; id < rows.size(); ++id) {
    rows[id] = {
        uint64_t{stacks[profile.stack_of(id)]} << 32 | copy.CopyLabels(profile.labels_of(id)), id};
  }
  if (profile.has_times()) {
    const auto key = [&](const std::pair<uint64_t, SampleId>& row) {
      const auto values = absl::MakeConstSpan(profile.data().samples().values());
      return std::tuple(
          profile.time_of(row.second), row.first,
          values.subspan(size_t{row.second} * profile.type_count(), profile.type_count()));
    };
    std::sort(rows.begin(), rows.end(),
              [&](const auto& a, const auto& b) { return key(a) < key(b); });
    table.set_ordered(true);
    for (const auto& row : rows) table.add_time(profile.time_of(row.second));
  } else {
    std::sort(rows.begin(), rows.end());
  }
  table.mutable_values()->Reserve(profile.data().samples().values_size());
  for (const auto& [key, id] : rows) {
    table.add_stack(key >> 32);
    table.add_labels(static_cast<LabelSetId>(key));
    for (int type = 0; type < profile.type_count(); ++type)
      table.add_values(profile.value(id, type));
  }
}

}  // namespace

absl::Status Canonicalize(Profile& profile) {
  ProfileBuilder builder;
  Copier copy(profile, builder);
  copy.CopySampleTypes();
  copy.CopyMetadata();
  CopyInOrder(profile, copy);
  ir::Stacks stacks;
  ir::Samples samples;
  PlaceSamples(profile, PlaceStacks(profile, copy, stacks), copy, samples);
  ASSIGN_OR_RETURN(profile, std::move(builder).Finish());
  profile.ReplaceStacks(std::move(stacks));
  profile.ReplaceSamples(std::move(samples));
  return absl::OkStatus();
}

}  // namespace profconv
