#include "converters/transforms/merge.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/model/copier.h"
#include "converters/model/meaning.h"
#include "converters/model/units.h"
#include "converters/model/validator.h"
#include "converters/transforms/canonical.h"
#include "converters/transforms/sampling.h"

namespace profconv {
namespace {

// Until the merge is finished, marks an address that is counted from the start of its mapping.
constexpr uint32_t kRelativeAddress = 1U << 31;

constexpr int kSamplesAhead = 8;  // For prefetching.

std::string ListOfNames(const std::set<std::string>& names) {
  constexpr size_t kNamesListed = 4;
  std::vector<std::string> quoted;
  for (const std::string& name : names) {
    if (quoted.size() <= kNamesListed)
      quoted.push_back(quoted.size() < kNamesListed ? Quoted(name) : "more");
  }
  return absl::StrJoin(quoted, ", ");
}

// Adds a row of values to the one that starts at `sums`.
absl::Status AddValues(const int64_t* values, const SampleTypes& types, int64_t* sums) {
  for (size_t type = 0; type < types.types.size(); ++type) {
    if (__builtin_add_overflow(sums[type], values[type], &sums[type]))
      return SumOverflowError(types.types[type]);
  }
  return absl::OkStatus();
}

absl::Status JoinEqualRows(Profile& profile) {
  Rebuild result(profile);
  for (SampleId sample = 0; sample < profile.sample_count(); ++sample)
    result.Add(sample, result.copy.CopyStack(profile.stack_of(sample)));
  return result.Into(profile);
}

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
    for (MappingId id = 1; merger.options_.detail.binaries && id < from.mapping_count(); ++id) {
      if (from.mapping(id).main()) ImportMapping(id);
    }
  }

  // Gives the new id of each stack that a sample has.
  std::vector<StackId> ImportStacks() {
    const StackId* parents = from_.data().stacks().parent().data();
    const LocationId* leaves = from_.data().stacks().location().data();
    // Mark used rows with 1, then overwrite the locations with merged ids.
    std::vector<uint8_t> stacks(from_.stack_count());
    std::vector<LocationId> locations(from_.location_count());
    for (const StackId stack : from_.data().samples().stack()) stacks[stack] = 1;
    for (StackId stack = stacks.size() - 1; stack > 0; --stack) {
      stacks[parents[stack]] |= stacks[stack];
      locations[leaves[stack]] |= stacks[stack];
    }
    ImportFunctions(locations);
    if (merger_.options_.match_functions) merger_.matcher_.AddInput(to_.profile(), functions_);
    merger_.latest_frames_.resize(to_.profile().function_count());
    for (LocationId id = 1; id < locations.size(); ++id) {
      if (locations[id] != 0) locations[id] = ImportLocation(id);
    }
    return merger_.stacks_.Import(from_, locations, to_);
  }

  LabelSetId ImportLabels(LabelSetId id) {
    if (label_sets_[id] != UINT32_MAX) return label_sets_[id];
    std::vector<Label> labels = from_.labels(id);
    std::erase_if(labels, [&](const Label& label) {
      return !merger_.options_.detail.KeepsLabel(from_.string(label.key));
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
        SpellOut(from_.function(id), wanted.text);
        wanted.hash = TextCache::Hash(wanted.text);
        known.PrefetchSlot(wanted.hash);
      }
      for (size_t i = 0; i < count; ++i) known.PrefetchEntry(batch[i].hash);
      for (const auto& [function, text, hash] : absl::MakeSpan(batch).first(count)) {
        TextCache::Handle entry = known.Find(text, hash);
        if (entry == 0) entry = known.Insert(text, hash, copy_.CopyFunction(function));
        functions_[function] = known.value(entry);
      }
    }
  }

  // Two functions get the same text only if they are equal.
  void SpellOut(const Function& function, std::string& text) const {
    const absl::string_view name = from_.string(function.name);
    const absl::string_view system_name = from_.string(function.system_name);
    const int64_t numbers[] = {function.start_line, function.start_column, std::ssize(name),
                               std::ssize(system_name)};
    text.assign(reinterpret_cast<const char*>(numbers), sizeof numbers);
    absl::StrAppend(&text, name, system_name, from_.string(function.file));
  }

  LocationId ImportLocation(LocationId id) {
    const Detail& detail = merger_.options_.detail;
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
    auto& [latest, latest_id] = merger_.latest_frames_[location.function];
    if (latest_id == 0 || latest != location) latest_id = to_.InternLocation(latest = location);
    return latest_id;
  }

  const Profile& from_;
  Merger& merger_;
  ProfileBuilder& to_;
  Copier copy_;
  std::vector<uint32_t> mappings_, functions_, label_sets_;
};

void WarnOfAddedShares(const Profile& sum, Diagnostics& diagnostics) {
  if (sum.type_unit(sum.default_type()) == kShareUnit)
    diagnostics.Report(Code::kOverlap, "added up percentages, so each input weighs the same");
}

absl::Status Merger::Add(Profile profile) {
  for (int type = 0; type < profile.type_count(); ++type)
    (type == profile.default_type() ? default_names_ : other_names_)
        .emplace(profile.type_name(type));
  ASSIGN_OR_RETURN(const bool has_spare, options_.types_are_chosen ? false : AddSpareTime(profile));
  SampleTypes own = SampleTypes::Of(profile);
  own.types.back().is_spare = has_spare;
  if (inputs_++ == 0) {
    types_ = own;
    filtered_out_.mutable_values()->Resize(profile.type_count(), 0);
  }
  ASSIGN_OR_RETURN(const SampleTypes common, CommonTypes(types_, own));
  RETURN_IF_ERROR(AdoptTypes(common));
  if (size_t{tables_.profile().stack_count()} + profile.stack_count() > kMaxColumnEntries ||
      static_cast<size_t>(samples_.values_size()) + profile.data().samples().values_size() >
          kMaxColumnEntries) {
    return InputError("the merge has more values or stacks than a table can hold");
  }
  metadata_.Add(profile);
  ir::Samples filtered_out;
  for (int type = 0; type < profile.type_count(); ++type)
    filtered_out.add_values(profile.type(type).filtered_out());
  RETURN_IF_ERROR(ConvertValues(own, types_, filtered_out));
  RETURN_IF_ERROR(AddValues(filtered_out.values().data(), types_,
                            filtered_out_.mutable_values()->mutable_data()));

  Importer importer(profile, *this);
  const std::vector<StackId> stacks = importer.ImportStacks();
  ir::Samples samples = profile.TakeSamples();
  RETURN_IF_ERROR(ConvertValues(own, types_, samples));
  RETURN_IF_ERROR(FollowClock(profile, samples));
  return AddSamples(samples, stacks, [&](LabelSetId id) { return importer.ImportLabels(id); });
}

absl::Status Merger::AdoptTypes(const SampleTypes& types) {
  RETURN_IF_ERROR(ConvertValues(types_, types, samples_));
  RETURN_IF_ERROR(ConvertValues(types_, types, filtered_out_));
  types_ = types;
  return absl::OkStatus();
}

// Moves the times of an input's samples to the common clock, or gives up all times if there is
// none.
absl::Status Merger::FollowClock(const Profile& profile, ir::Samples& samples) {
  if (!options_.detail.order || samples.stack().empty()) return absl::OkStatus();
  const ir::Metadata& metadata = profile.metadata();
  if (keeps_times_ && samples_.stack().empty()) on_unix_clock_ = metadata.has_clock_origin();
  bool fits =
      keeps_times_ && !samples.time().empty() && metadata.has_clock_origin() == on_unix_clock_;
  for (int64_t& time : *samples.mutable_time())
    fits &= !__builtin_add_overflow(time, metadata.clock_origin(), &time);
  if (fits) return absl::OkStatus();
  dropped_times_ |= !samples.time().empty() || !samples_.time().empty();
  if (!std::exchange(keeps_times_, false)) return absl::OkStatus();
  std::vector<StackId> same(tables_.profile().stack_count());
  std::iota(same.begin(), same.end(), 0);
  return AddSamples(std::exchange(samples_, {}), same, [](LabelSetId id) { return id; });
}

absl::Status Merger::AddSamples(const ir::Samples& samples, absl::Span<const StackId> stacks,
                                absl::FunctionRef<LabelSetId(LabelSetId)> labels_of) {
  const int width = static_cast<int>(types_.types.size());
  for (int sample = 0; sample < samples.stack_size(); ++sample) {
    if (const int later = sample + kSamplesAhead; later < samples.stack_size())
      rows_.Prefetch(stacks[samples.stack(later)]);
    const StackId stack = stacks[samples.stack(sample)];
    const LabelSetId labels = labels_of(samples.labels(sample));
    const int fresh = samples_.stack_size();
    const int row =
        keeps_times_ ? fresh : static_cast<int>(rows_.FindOrInsert(stack, labels, samples_));
    if (row == fresh) {
      samples_.add_stack(stack);
      samples_.add_labels(labels);
      samples_.mutable_values()->Resize((row + 1) * width, 0);
      if (keeps_times_) samples_.add_time(samples.time(sample));
    }
    RETURN_IF_ERROR(AddValues(&samples.values()[sample * width], types_,
                              samples_.mutable_values()->Mutable(row * width)));
  }
  return absl::OkStatus();
}

void Merger::ReportTypes(Diagnostics& diagnostics) const {
  const SampleTypes::Type& result = types_.default_type();
  if (!default_names_.contains(result.name) ||
      absl::c_any_of(default_names_,
                     [&](const std::string& name) { return types_.Find(name) == nullptr; })) {
    diagnostics.Report(Code::kMergedTypes,
                       absl::StrCat("took ", ListOfNames(default_names_), " as ",
                                    result.name == kCpuType ? "CPU time" : Quoted(result.name)));
  }
  std::set<std::string> missing = other_names_;
  std::erase_if(missing, [&](const std::string& name) { return types_.Find(name) != nullptr; });
  if (!missing.empty())
    diagnostics.Report(Code::kMergedTypes, absl::StrCat("left out ", ListOfNames(missing),
                                                        ", which not all inputs have alike"));
}

void Merger::PlaceBinaries(Profile& profile) const {
  for (MappingId id = 1; id < profile.mapping_count(); ++id) {
    ir::Mapping& mapping = profile.mutable_mapping(id);
    mapping.set_memory_start(placements_[id].start);
    mapping.set_memory_limit(placements_[id].start + mapping.memory_limit());
    mapping.set_main(placements_[id].main);
  }
  for (LocationId id = 1; id < profile.location_count(); ++id) {
    Location frame = profile.location(id);
    if ((frame.marks & kRelativeAddress) == 0) continue;
    frame.marks &= ~kRelativeAddress;
    frame.address += placements_[frame.mapping].start;
    profile.SetLocation(id, frame);
  }
}

absl::StatusOr<Profile> Merger::Finish(Diagnostics& diagnostics) && {
  rows_ = {};
  stacks_ = {};
  latest_frames_ = decltype(latest_frames_)();
  ASSIGN_OR_RETURN(const SampleTypes settled,
                   SettleTypes(types_, options_.types_are_chosen, diagnostics));
  RETURN_IF_ERROR(AdoptTypes(settled));
  ReportTypes(diagnostics);
  if (dropped_times_)
    diagnostics.Report(Code::kMergedTypes,
                       "left out the times of samples, as the inputs have no common clock");
  types_.AddTo(tables_);
  for (int type = 0; type < filtered_out_.values_size(); ++type)
    tables_.sample_type(type).set_filtered_out(filtered_out_.values(type));
  if (keeps_times_ && on_unix_clock_) tables_.metadata().set_clock_origin(0);
  metadata_.WriteTo(tables_);
  ASSIGN_OR_RETURN(Profile profile, std::move(tables_).Finish());
  samples_.set_ordered(!samples_.time().empty());
  profile.ReplaceSamples(std::move(samples_));
  PlaceBinaries(profile);
  if (matcher_.Apply(profile)) RETURN_IF_ERROR(JoinEqualRows(profile));
  RETURN_IF_ERROR(Canonicalize(profile));
  RETURN_IF_ERROR(Validate(profile.data()));
  return profile;
}

}  // namespace profconv
