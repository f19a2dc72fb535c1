#include "converters/model/builder.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/pages.h"
#include "converters/base/status.h"
#include "converters/model/intern/row_index.h"

namespace profconv {

template <typename H>
H AbslHashValue(H state, const Function& row) {
  return H::combine(std::move(state), row.name, row.system_name, row.file, row.start_line,
                    row.start_column);
}

template <typename H>
H AbslHashValue(H state, const Label& row) {
  return H::combine(std::move(state), row.key, row.text, row.number, row.unit);
}

namespace {

// Finds a row by its leading field, such as a function's name. Most values of that field have only
// one row, which is then found without hashing.
template <typename Row>
class LeadIndex {
 public:
  // The id of `row`, which is `fresh` if it is new. `row_at` gives the row of an id.
  template <typename RowAt>
  uint32_t FindOrInsert(uint32_t lead, const Row& row, uint32_t fresh, const RowAt& row_at) {
    if (lead >= first_.size()) first_.resize(2 * size_t{lead} + 1);
    uint32_t& first = first_[lead];
    if (first == 0) return first = fresh;
    const auto insert = [&](const Row& wanted, uint32_t id) {
      return several_.FindOrInsert(absl::Hash<Row>()(wanted), id,
                                   [&](uint32_t known) { return row_at(known) == wanted; });
    };
    if (first != kSeveral) {
      const Row only = row_at(first);
      if (only == row) return first;
      insert(only, std::exchange(first, kSeveral));
    }
    return insert(row, fresh);
  }

 private:
  static constexpr uint32_t kSeveral = UINT32_MAX;

  std::vector<uint32_t> first_;
  RowIndex several_;
};

}  // namespace

struct ProfileBuilder::Indexes {
  RowIndex strings;
  absl::flat_hash_map<std::string, MappingId> mappings;  // By their serialised form.
  absl::flat_hash_map<absl::string_view, MappingId> binaries;
  LeadIndex<Function> functions;
  LeadIndex<Location> locations;
  absl::flat_hash_map<std::vector<Label>, LabelSetId> label_sets;
  std::vector<Label> label_key;  // Kept to spare an allocation for each look-up.
};

ProfileBuilder::ProfileBuilder(Detail detail, MemoryBudget* budget)
    : detail_(detail),
      stack_table_(profile_.data_.mutable_stacks()),
      sample_table_(profile_.data_.mutable_samples()),
      indexes_(std::make_unique<Indexes>()),
      charge_(budget) {}

ProfileBuilder::ProfileBuilder(ProfileBuilder&&) noexcept = default;
ProfileBuilder& ProfileBuilder::operator=(ProfileBuilder&&) noexcept = default;
ProfileBuilder::~ProfileBuilder() = default;

StringId ProfileBuilder::InternString(absl::string_view text) {
  constexpr size_t kLongString = 4096;
  if (text.empty() || !Admits(text)) return 0;
  const StringId fresh = profile_.string_count();
  const StringId id = indexes_->strings.FindOrInsert(
      absl::Hash<absl::string_view>()(text), fresh,
      [&](StringId known) { return profile_.string(known) == text; });
  if (id != fresh) return id;
  profile_.data_.add_strings(std::string(text));
  string_bytes_ += text.size();
  ChargeAtRow(text.size() >= kLongString ? 0 : id);
  return id;
}

void ProfileBuilder::ReserveStrings(size_t count) { indexes_->strings.Reserve(count); }

MappingId ProfileBuilder::InternMapping(const ir::Mapping& mapping) {
  const auto [it, added] =
      indexes_->mappings.try_emplace(mapping.SerializeAsString(), profile_.mapping_count());
  if (added) *profile_.data_.add_mappings() = mapping;
  return it->second;
}

FunctionId ProfileBuilder::InternFunction(const Function& function) {
  const FunctionId fresh = profile_.function_count();
  const FunctionId id = indexes_->functions.FindOrInsert(
      function.name, function, fresh, [&](FunctionId known) { return profile_.function(known); });
  if (id == fresh) AppendRow(function, *profile_.data_.mutable_functions());
  return id;
}

LocationId ProfileBuilder::InternLocation(const Location& location) {
  const LocationId fresh = profile_.location_count();
  const LocationId id =
      indexes_->locations.FindOrInsert(location.function, location, fresh,
                                       [&](LocationId known) { return profile_.location(known); });
  return id == fresh ? AppendLocation(location) : id;
}

LocationId ProfileBuilder::AppendLocation(const Location& location) {
  ir::Locations& table = *profile_.data_.mutable_locations();
  if (table.function_size() == table.function().Capacity()) {
    for (auto* column : {table.mutable_function(), table.mutable_mapping(), table.mutable_marks()})
      MakeRoom(*column, 1);
    for (auto* column : {table.mutable_line(), table.mutable_column()}) MakeRoom(*column, 1);
    MakeRoom(*table.mutable_address(), 1);
  }
  AppendRow(location, table);
  ChargeAtRow(profile_.location_count());
  return profile_.location_count() - 1;
}

Frame Frame::Reduced(const Detail& detail) const {
  Frame frame = *this;
  if (!detail.sources && (marks & ir::FILE_OF_LINE) != 0) {
    frame.file = {};
    frame.start_line = frame.start_column = 0;
  }
  if (!detail.sources) frame.line = 0;
  if (frame.file.empty()) frame.marks &= ~uint32_t{ir::FILE_OF_LINE};
  if (!detail.binaries) frame.binary = {};
  return frame;
}

Location ProfileBuilder::LocationOf(const Frame& whole) {
  const Frame frame = whole.Reduced(detail_);
  const Function function{.name = InternString(frame.name),
                          .system_name = InternString(frame.symbol),
                          .file = InternString(frame.file),
                          .start_line = frame.start_line,
                          .start_column = frame.start_column};
  Location location{
      .address = detail_.addresses ? frame.address : 0, .line = frame.line, .marks = frame.marks};
  if (!frame.binary.empty() && Admits(frame.binary)) {
    auto known = indexes_->binaries.find(frame.binary);
    if (known == indexes_->binaries.end()) {
      ir::Mapping mapping;
      mapping.set_file(InternString(frame.binary));
      mapping.set_has_functions(true);
      known =
          indexes_->binaries.emplace(profile_.string(mapping.file()), InternMapping(mapping)).first;
    }
    location.mapping = known->second;
  }
  location.function = InternFunction(function);
  return location;
}

LabelSetId ProfileBuilder::InternLabels(absl::Span<const Label> labels) {
  if (labels.empty()) return 0;
  indexes_->label_key.assign(labels.begin(), labels.end());
  const auto [it, added] =
      indexes_->label_sets.try_emplace(indexes_->label_key, profile_.label_set_count());
  if (added) {
    ir::LabelSets& table = *profile_.data_.mutable_label_sets();
    for (const Label& label : labels) AppendRow(label, table);
    table.add_end(table.key_size());
  }
  return it->second;
}

LabelSetId ProfileBuilder::InternTextLabels(absl::Span<const TextLabel> labels) {
  std::vector<Label> kept;
  for (const auto& [key, text] : labels) {
    if (detail_.KeepsLabel(key) && !text.empty())
      kept.push_back({InternString(key), InternString(text)});
  }
  return InternLabels(kept);
}

int ProfileBuilder::AddSampleType(absl::string_view name, absl::string_view unit,
                                  ir::SampleType::Accuracy accuracy) {
  const int index = profile_.type_count();
  const int rows = sample_table_->stack_size();
  if (static_cast<size_t>(index) == kMaxSampleTypes ||
      static_cast<size_t>(rows) * (index + 1) > kMaxColumnEntries) {
    Fail(absl::StrCat("too many sample types (", index + 1, ")"));
    return index - 1;
  }
  ChargeTables(rows);
  if (!status_.ok() && index > 0) return index - 1;
  ir::SampleType type;
  type.set_name(InternString(name));
  type.set_unit(InternString(unit));
  type.set_accuracy(accuracy);
  magnitudes_.push_back(0);

  return profile_.AddType(std::move(type));
}

int ProfileBuilder::AddSampleTypeLike(const ir::SampleType& model, absl::string_view name,
                                      absl::string_view unit) {
  const int index = AddSampleType(name, unit);
  ir::SampleType& type = sample_type(index) = model;
  type.set_name(InternString(name));
  type.set_unit(InternString(unit));
  return index;
}

int ProfileBuilder::AddSampleType(absl::string_view name, absl::string_view unit,
                                  ir::SampleType::Measure measure) {
  const int index = AddSampleType(name, unit);
  sample_type(index).set_measure(measure);
  return index;
}

SampleId ProfileBuilder::NewSample(StackId stack, LabelSetId labels) {
  constexpr int kRowsBetweenChecks = 16;
  if (!status_.ok()) return 0;
  if (static_cast<size_t>(std::max(sample_table_->values_size(), stack_table_->parent_size())) >
      kMaxColumnEntries) {
    Fail("the profile has more values or stacks than a table can hold");
    return 0;
  }
  if (sample_table_->stack_size() % kRowsBetweenChecks == 0) {
    ChargeTables();
    MakeRoom(*sample_table_->mutable_stack(), kRowsBetweenChecks);
    MakeRoom(*sample_table_->mutable_labels(), kRowsBetweenChecks);
    MakeRoom(*sample_table_->mutable_values(), kRowsBetweenChecks * magnitudes_.size());
  }
  sample_table_->add_stack(stack);
  sample_table_->add_labels(labels);
  for (size_t type = 0; type < magnitudes_.size(); ++type) sample_table_->add_values(0);
  return sample_table_->stack_size() - 1;
}

SampleId ProfileBuilder::NextInOrder(StackId stack, LabelSetId labels,
                                     std::optional<int64_t> time) {
  sample_table_->set_ordered(true);

  const SampleId sample = NewSample(stack, labels);
  // In a sequence where only some events have a time, the others share their neighbour's.
  auto& times = *sample_table_->mutable_time();
  if (time.has_value() || !times.empty()) {
    MakeRoom(times, 1);
    times.Resize(sample_table_->stack_size(), time.has_value() ? *time : int64_t{*times.rbegin()});
  }
  return sample;
}

void ProfileBuilder::SetPeriod(absl::string_view type, absl::string_view unit, int64_t period) {
  metadata().set_period(period);
  metadata().set_period_type(InternString(type));
  metadata().set_period_unit(InternString(unit));
}

void ProfileBuilder::AddHeaderLine(absl::string_view line) {
  metadata().add_source_header(InternString(line));
}

void ProfileBuilder::Declare(absl::string_view name, int64_t count) {
  if (count == 0) return;
  const StringId id = InternString(name);
  auto& declared = *metadata().mutable_declared();
  const auto known = std::find_if(declared.begin(), declared.end(),
                                  [&](const auto& entry) { return entry.name() == id; });
  ir::DeclaredCount& entry = known != declared.end() ? *known : *declared.Add();
  if (__builtin_add_overflow(entry.count(), count, &count)) {
    Fail(absl::StrCat("the count of ", Quoted(name), " does not fit in 64 bits"));
  }
  entry.set_name(id);
  entry.set_count(count);
}

absl::StatusOr<Profile> ProfileBuilder::Finish() && {
  RETURN_IF_ERROR(status_);
  indexes_.reset();
  stacks_ = {};
  samples_ = {};
  charge_ = MemoryCharge();
  return std::move(profile_);
}

void ProfileBuilder::ChargeTables(size_t more_values) {
  // Indexes and the room that columns keep for growth take about twice as much as the rows.
  status_.Update(
      charge_.Set(string_bytes_ + 3 * (profile_.RowBytes() + more_values * sizeof(int64_t))));
}

bool ProfileBuilder::AdmitsHuge(absl::string_view name) {
  if (status_.ok() && !charge_.HasRoomFor(huge_name_bytes_ += name.size())) {
    Fail(absl::StrCat("the input uses names of ", kHugeNameBytes >> 10,
                      " KiB or more too often for its size; one has ", name.size(), " bytes"));
  }
  return status_.ok();
}

void ProfileBuilder::Fail(absl::string_view cause) {
  if (status_.ok()) status_ = InputError(cause);
}

void ProfileBuilder::FailSum(int type) {
  Fail(absl::StrCat("the sum of ", Quoted(profile_.type_name(type)), " does not fit in 64 bits"));
}

}  // namespace profconv
