// A profile: the IR of proto/profconv/ir.proto, with accessors that read a row across its columns.

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "profconv/ir.pb.h"

namespace profconv {

// Rows of the IR's tables. In each but the samples, 0 means none.
using StringId = uint32_t;
using MappingId = uint32_t;
using FunctionId = uint32_t;
using LocationId = uint32_t;
using StackId = uint32_t;
using LabelSetId = uint32_t;
using SampleId = uint32_t;

// The frame that stands where a source folded away, pruned or left out frames.
inline constexpr absl::string_view kNotShown = "[not shown]";
inline constexpr absl::string_view kUnknown = "[unknown]";

// The keys of the labels that say where a sample ran. Their values are text, since pprof drops a
// number that is zero.
inline constexpr absl::string_view kCommLabel = "comm";
inline constexpr absl::string_view kPidLabel = "pid";
inline constexpr absl::string_view kTidLabel = "tid";
inline constexpr absl::string_view kCpuLabel = "cpu";

inline bool IsThreadId(absl::string_view key) { return key == kPidLabel || key == kTidLabel; }
// These labels differ from run to run.
inline bool IsThreadIdOrCpu(absl::string_view key) { return IsThreadId(key) || key == kCpuLabel; }
inline bool IsThreadLabel(absl::string_view key) {
  return key == kCommLabel || IsThreadIdOrCpu(key);
}

// While the runs of a diff are one profile, this label marks those after the change. No format and
// no flag gives a key that has a NUL.
inline constexpr absl::string_view kAfterLabel("after\0", 6);

// The names of the sample types of a comparison.
inline constexpr absl::string_view kBeforeType = "before";
inline constexpr absl::string_view kAfterType = "after";

// The name of the sample type for a table's column of totals.
inline constexpr absl::string_view kTotalColumnType = "cumulative";

struct Function {
  StringId name = 0;
  StringId system_name = 0;
  StringId file = 0;
  int64_t start_line = 0;
  int64_t start_column = 0;
  bool operator==(const Function&) const = default;
};

struct Location {
  FunctionId function = 0;
  MappingId mapping = 0;
  uint64_t address = 0;
  int64_t line = 0;
  int64_t column = 0;
  uint32_t marks = 0;  // Bits of ir::Mark.
  bool operator==(const Location&) const = default;

  template <typename H>
  friend H AbslHashValue(H state, const Location& row) {
    return H::combine(std::move(state), uint64_t{row.function} << 32 | row.mapping, row.address,
                      row.line, row.column, row.marks);
  }
};

struct Label {
  StringId key = 0;
  StringId text = 0;
  int64_t number = 0;
  StringId unit = 0;
  bool operator==(const Label&) const = default;
};

struct Changes;

// Accessors do not check their arguments: a profile comes from ProfileBuilder, or has passed
// Validate(). The values of a type can be added up in any way without overflow.
class Profile {
 public:
  // No sample types and no samples; each table has its row 0.
  Profile();
  explicit Profile(ir::Profile data) : data_(std::move(data)) {}

  const ir::Profile& data() const { return data_; }

  const ir::Metadata& metadata() const { return data_.metadata(); }

  absl::string_view string(StringId id) const { return data_.strings(static_cast<int>(id)); }
  const ir::Mapping& mapping(MappingId id) const { return data_.mappings(static_cast<int>(id)); }
  Function function(FunctionId id) const {
    const ir::Functions& table = data_.functions();
    const int row = static_cast<int>(id);
    return {table.name(row), table.system_name(row), table.file(row), table.start_line(row),
            table.start_column(row)};
  }
  Location location(LocationId id) const {
    const ir::Locations& table = data_.locations();
    const int row = static_cast<int>(id);
    return {table.function(row), table.mapping(row), table.address(row),
            table.line(row),     table.column(row),  table.marks(row)};
  }

  // Sizes of tables, with row 0.
  uint32_t string_count() const { return data_.strings_size(); }
  uint32_t mapping_count() const { return data_.mappings_size(); }
  uint32_t function_count() const { return data_.functions().name_size(); }
  uint32_t location_count() const { return data_.locations().function_size(); }
  uint32_t stack_count() const { return data_.stacks().parent_size(); }
  uint32_t label_set_count() const { return data_.label_sets().end_size(); }

  size_t RowBytes() const { return RowBytes(data_); }
  // About how much memory the rows of all tables take, without the text of the strings.
  static size_t RowBytes(const ir::Profile& data);

  // What to call a frame: its function's name, or else its address.
  std::string FrameName(LocationId id) const;
  // The path of a frame's binary, or empty.
  absl::string_view BinaryOf(LocationId id) const;

  // A stack is its leaf, called from the stack that is its parent.
  StackId parent(StackId id) const { return data_.stacks().parent(static_cast<int>(id)); }
  LocationId leaf(StackId id) const { return data_.stacks().location(static_cast<int>(id)); }
  // Replaces `frames` with those of a stack, leaf first.
  void Unwind(StackId id, std::vector<LocationId>& frames) const;

  std::vector<Label> labels(LabelSetId id) const;
  // A label's value as text, or empty if the set has no such key.
  std::string LabelText(LabelSetId id, absl::string_view key) const;

  int type_count() const { return data_.sample_types_size(); }
  const ir::SampleType& type(int index) const { return data_.sample_types(index); }
  absl::string_view type_name(int index) const { return string(type(index).name()); }
  absl::string_view type_unit(int index) const { return string(type(index).unit()); }
  // The index of the type with this name, or -1.
  int FindType(absl::string_view name) const;
  int default_type() const;
  // The index of the Self column that belongs to the type at `index`, or -1.
  int self_column_of(int index) const;
  // The index of the type that has the totals that the source states for that at `index`, or -1.
  int total_column_of(int index) const;
  // Whether the types are the two sides of a comparison, and no others.
  bool is_comparison() const;

  uint32_t sample_count() const { return data_.samples().stack_size(); }
  StackId stack_of(SampleId id) const { return data_.samples().stack(static_cast<int>(id)); }
  LabelSetId labels_of(SampleId id) const { return data_.samples().labels(static_cast<int>(id)); }
  int64_t value(SampleId id, int type) const {
    return data_.samples().values(static_cast<int>(id) * type_count() + type);
  }
  int64_t Total(int type) const;
  bool HasNegativeValues(int type) const;
  bool ordered() const { return data_.samples().ordered(); }
  bool has_times() const { return data_.samples().time_size() > 0; }
  int64_t time_of(SampleId id) const { return data_.samples().time(static_cast<int>(id)); }

  // How each function changed, if a diff has made this profile. It is not stored with the profile.
  const Changes* changes() const { return changes_.get(); }
  void set_changes(std::shared_ptr<const Changes> changes) { changes_ = std::move(changes); }

  // Edits in place, for changes that need no new profile. They do not look for equal rows, and the
  // caller keeps the profile valid.
  StringId AddString(absl::string_view text);
  FunctionId AddFunction(const Function& row);
  void SetFunction(FunctionId id, const Function& row);
  void SetFunctionName(FunctionId id, StringId name) {
    data_.mutable_functions()->set_name(static_cast<int>(id), name);
  }
  void SetLocation(LocationId id, const Location& row);
  ir::Mapping& mutable_mapping(MappingId id) {
    return *data_.mutable_mappings(static_cast<int>(id));
  }
  ir::Metadata& mutable_metadata() { return *data_.mutable_metadata(); }
  ir::SampleType& mutable_type(int index) { return *data_.mutable_sample_types(index); }
  int64_t& mutable_value(SampleId id, int type) {
    return (*data_.mutable_samples()->mutable_values())[static_cast<int>(id) * type_count() + type];
  }
  void SetDefaultType(int index) { mutable_metadata().set_default_sample_type(type(index).name()); }
  // Appends a type whose values are zero, and returns its index.
  int AddType(ir::SampleType type);
  // Keeps these sample types, in this order. None may be named twice.
  void KeepTypes(absl::Span<const int> types);
  // Removes the types that pass `unwanted`, but never the default type.
  void DropTypes(absl::FunctionRef<bool(const ir::SampleType&)> unwanted);
  // Gives each sample the edited form of its labels.
  void EditLabels(absl::FunctionRef<void(std::vector<Label>&)> edit);
  // Sums the samples of an ordered profile that have equal stacks and labels. The result is what a
  // builder would have made if it had not been asked for order.
  void DropOrder();
  void ReplaceStacks(ir::Stacks stacks) { data_.mutable_stacks()->Swap(&stacks); }
  void ReplaceSamples(ir::Samples samples) { data_.mutable_samples()->Swap(&samples); }
  ir::Samples TakeSamples() { return std::move(*data_.mutable_samples()); }

 private:
  friend class ProfileBuilder;

  ir::Profile data_;
  std::shared_ptr<const Changes> changes_;
};

// A stored value in its type's unit: 12500 with three decimals is "12.5".
std::string FormatValue(int64_t value, uint32_t decimals);

}  // namespace profconv
