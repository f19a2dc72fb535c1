#include "converters/transforms/merge.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/model/validator.h"
#include "converters/transforms/canonical.h"

namespace profconv {
namespace {

// Until the merge is finished, marks an address that is counted from the start of its mapping.
constexpr uint32_t kRelativeAddress = 1U << 31;

constexpr SampleId kSamplesAhead = 8;  // For prefetching.

}  // namespace

// Finds the rows of one input in the merged tables.
class Merger::Importer {
 public:
  Importer(const Profile& from, Merger& merger)
      : from_(from),
        merger_(merger),
        to_(merger.tables_),
        copy_(from, to_),
        mappings_(from.mapping_count()),
        functions_(from.function_count()),
        label_sets_(from.label_set_count(), UINT32_MAX) {
    // pprof heads its output with the main binary, even if no sample is in it.
    for (MappingId id = 1; merger.detail_.binaries && id < from.mapping_count(); ++id) {
      if (from.mapping(id).main()) ImportMapping(id);
    }
  }

  // Gives the new id of each stack that a sample has.
  std::vector<StackId> ImportStacks() {
    constexpr StackId kAhead = 12;
    const StackId* parents = from_.data().stacks().parent().data();
    const LocationId* leaves = from_.data().stacks().location().data();
    // In both tables, 1 first marks the rows that are used.
    std::vector<StackId> stacks(from_.stack_count());
    std::vector<LocationId> locations(from_.location_count());
    for (const StackId stack : from_.data().samples().stack()) stacks[stack] = 1;
    for (StackId stack = stacks.size() - 1; stack > 0; --stack) {
      stacks[parents[stack]] |= stacks[stack];
      locations[leaves[stack]] |= stacks[stack];
    }
    ImportFunctions(locations);
    for (LocationId id = 1; id < locations.size(); ++id) {
      if (locations[id] != 0) locations[id] = ImportLocation(id);
    }
    stacks[0] = 0;
    for (StackId stack = 1; stack < stacks.size(); ++stack) {
      if (const StackId later = stack + kAhead; later < stacks.size())
        to_.PrefetchPush(stacks[parents[later]], locations[leaves[later]]);
      if (stacks[stack] != 0)
        stacks[stack] = to_.Push(stacks[parents[stack]], locations[leaves[stack]]);
    }
    return stacks;
  }

  LabelSetId ImportLabels(LabelSetId id) {
    if (label_sets_[id] != UINT32_MAX) return label_sets_[id];
    std::vector<Label> labels = from_.labels(id);
    std::erase_if(labels, [&](const Label& label) {
      const absl::string_view key = from_.string(label.key);
      return key == kPidLabel || key == kTidLabel ? !merger_.detail_.threads
                                                  : key == kCpuLabel && !merger_.detail_.cpus;
    });
    std::stable_sort(labels.begin(), labels.end(), [&](const Label& a, const Label& b) {
      return from_.string(a.key) < from_.string(b.key);
    });
    for (Label& label : labels) {
      label = {copy_.CopyString(label.key), copy_.CopyString(label.text), label.number,
               copy_.CopyString(label.unit)};
    }
    return label_sets_[id] = to_.InternLabels(labels);
  }

 private:
  MappingId ImportMapping(MappingId id) {
    if (id == 0 || mappings_[id] != 0) return mappings_[id];
    const ir::Mapping& original = from_.mapping(id);
    ir::Mapping mapping = original;
    mapping.set_file(copy_.CopyString(original.file()));
    mapping.set_build_id(copy_.CopyString(original.build_id()));
    mapping.set_memory_start(0);
    mapping.set_memory_limit(original.memory_limit() - original.memory_start());
    mapping.set_main(false);
    mappings_[id] = to_.InternMapping(mapping);
    merger_.placements_.resize(to_.profile().mapping_count());
    Placement& placement = merger_.placements_[mappings_[id]];
    placement.start = std::min(placement.start, original.memory_start());
    placement.main |= original.main();
    return mappings_[id];
  }

  Function KeptOf(FunctionId id) const {
    const Function function = from_.function(id);
    return merger_.detail_.sources ? function : Function{function.name, function.system_name};
  }

  // Those of the locations that are not 0 in `used`, in batches whose cache misses overlap.
  void ImportFunctions(const std::vector<uint32_t>& used) {
    constexpr size_t kBatch = 32;
    for (LocationId id = 1; id < used.size(); ++id)
      functions_[from_.data().locations().function(static_cast<int>(id))] |= used[id];
    functions_[0] = 0;
    struct Wanted {
      FunctionId id = 0;
      std::string text;
      uint32_t hash = 0;
    };
    std::array<Wanted, kBatch> batch;
    TextCache& known = merger_.functions_;
    for (FunctionId id = 1; id < functions_.size();) {
      known.Trim();
      size_t count = 0;
      for (; count < kBatch && id < functions_.size(); ++id) {
        if (functions_[id] == 0) continue;
        Wanted& wanted = batch[count++];
        wanted.id = id;
        SpellOut(KeptOf(id), wanted.text);
        wanted.hash = TextCache::Hash(wanted.text);
        known.PrefetchSlot(wanted.hash);
      }
      for (size_t i = 0; i < count; ++i) known.PrefetchEntry(batch[i].hash);
      for (const auto& [function, text, hash] : absl::MakeSpan(batch).first(count)) {
        TextCache::Handle entry = known.Find(text, hash);
        if (entry == 0) entry = known.Insert(text, hash, copy_.CopyFunction(KeptOf(function)));
        functions_[function] = known.value(entry);
      }
    }
  }

  // Two functions get the same text only if they are equal.
  void SpellOut(const Function& function, std::string& text) const {
    const absl::string_view name = from_.string(function.name);
    const absl::string_view system_name = from_.string(function.system_name);
    const int64_t numbers[] = {function.start_line, std::ssize(name), std::ssize(system_name)};
    text.assign(reinterpret_cast<const char*>(numbers), sizeof numbers);
    absl::StrAppend(&text, name, system_name, from_.string(function.file));
  }

  LocationId ImportLocation(LocationId id) {
    const Detail& detail = merger_.detail_;
    Location location = from_.location(id);
    const Function function = from_.function(location.function);
    // A frame with no name goes by its address.
    const bool named = function.name != 0 || function.system_name != 0;
    if (!detail.sources) location.line = location.column = 0;
    location.function = functions_[location.function];
    const ir::Mapping& binary = from_.mapping(location.mapping);
    location.mapping = detail.binaries || !named ? ImportMapping(location.mapping) : 0;
    location.marks &= ~kRelativeAddress;
    if (named && !detail.addresses) {
      location.address = 0;
    } else if (location.mapping != 0 && location.address >= binary.memory_start() &&
               location.address < binary.memory_limit()) {
      location.address -= binary.memory_start();
      location.marks |= kRelativeAddress;
    }
    return to_.InternLocation(location);
  }

  const Profile& from_;
  Merger& merger_;
  ProfileBuilder& to_;
  Copier copy_;
  std::vector<uint32_t> mappings_, functions_, label_sets_;
};

absl::Status Merger::Add(Profile profile) {
  RETURN_IF_ERROR(AdoptTypes(profile));
  if (size_t{tables_.profile().stack_count()} + profile.stack_count() > kMaxColumnEntries ||
      static_cast<size_t>(samples_.values_size()) + profile.data().samples().values_size() >
          kMaxColumnEntries) {
    return InputError("the merge has more values or stacks than a table can hold");
  }
  metadata_.Add(profile);
  Importer importer(profile, *this);
  const std::vector<StackId> stacks = importer.ImportStacks();
  const int width = profile.type_count();
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample) {
    if (const SampleId later = sample + kSamplesAhead; later < profile.sample_count())
      rows_.Prefetch(stacks[profile.stack_of(later)]);
    const StackId stack = stacks[profile.stack_of(sample)];
    const LabelSetId labels = importer.ImportLabels(profile.labels_of(sample));
    const int fresh = samples_.stack_size();
    const int row = static_cast<int>(rows_.FindOrInsert(stack, labels, samples_));
    if (row == fresh) {
      samples_.add_stack(stack);
      samples_.add_labels(labels);
      samples_.mutable_values()->Resize((row + 1) * width, 0);
    }
    for (int type = 0; type < width; ++type) {
      int64_t& sum = (*samples_.mutable_values())[row * width + type];
      if (__builtin_add_overflow(sum, profile.value(sample, type), &sum))
        return SumOverflowError(types_.types[type]);
    }
  }
  return absl::OkStatus();
}

absl::Status Merger::AdoptTypes(Profile& profile) {
  const SampleTypes own = SampleTypes::Of(profile);
  if (types_.types.empty()) types_ = own;
  ASSIGN_OR_RETURN(SampleTypes common, CommonTypes(types_, own));
  RETURN_IF_ERROR(own == common ? absl::OkStatus() : ConvertTypes(common, profile));
  RETURN_IF_ERROR(ConvertValues(types_, common, samples_));
  types_ = std::move(common);
  return absl::OkStatus();
}

void Merger::PlaceBinaries(Profile& profile) const {
  for (MappingId id = 1; id < profile.mapping_count(); ++id) {
    ir::Mapping& mapping = *profile.mutable_data().mutable_mappings(static_cast<int>(id));
    mapping.set_memory_start(placements_[id].start);
    mapping.set_memory_limit(placements_[id].start + mapping.memory_limit());
    mapping.set_main(placements_[id].main);
  }
  ir::Locations& table = *profile.mutable_data().mutable_locations();
  for (int row = 1; row < table.marks_size(); ++row) {
    if ((table.marks(row) & kRelativeAddress) == 0) continue;
    table.set_marks(row, table.marks(row) & ~kRelativeAddress);
    table.set_address(row, table.address(row) + placements_[table.mapping(row)].start);
  }
}

absl::StatusOr<Profile> Merger::Finish() && {
  rows_ = {};
  types_.AddTo(tables_);
  metadata_.WriteTo(tables_);
  ASSIGN_OR_RETURN(Profile profile, std::move(tables_).Finish());
  profile.mutable_data().mutable_samples()->Swap(&samples_);
  PlaceBinaries(profile);
  RETURN_IF_ERROR(Canonicalize(profile));
  RETURN_IF_ERROR(Validate(profile.data()));
  return profile;
}

}  // namespace profconv
