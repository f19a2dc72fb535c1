// The edits of Profile.

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "converters/model/intern/sample_index.h"
#include "converters/model/profile.h"
#include "converters/model/rows.h"

namespace profconv {

StringId Profile::AddString(absl::string_view text) {
  if (text.empty()) return 0;
  data_.add_strings(text.data(), text.size());
  return string_count() - 1;
}

FunctionId Profile::AddFunction(const Function& row) {
  AppendRow(row, *data_.mutable_functions());
  return function_count() - 1;
}

void Profile::SetFunction(FunctionId id, const Function& row) {
  ir::Functions& table = *data_.mutable_functions();
  const int at = static_cast<int>(id);
  table.set_name(at, row.name);
  table.set_system_name(at, row.system_name);
  table.set_file(at, row.file);
  table.set_start_line(at, row.start_line);
  table.set_start_column(at, row.start_column);
}

void Profile::SetLocation(LocationId id, const Location& row) {
  ir::Locations& table = *data_.mutable_locations();
  const int at = static_cast<int>(id);
  table.set_function(at, row.function);
  table.set_mapping(at, row.mapping);
  table.set_address(at, row.address);
  table.set_line(at, row.line);
  table.set_column(at, row.column);
  table.set_marks(at, row.marks);
}

int Profile::AddType(ir::SampleType type) {
  const int index = type_count();
  const int rows = static_cast<int>(sample_count());
  data_.mutable_sample_types()->Add(std::move(type));
  auto& values = *data_.mutable_samples()->mutable_values();
  values.Resize(rows * (index + 1), 0);
  for (int row = rows - 1; row >= 0; --row) {
    const auto old = values.begin() + ptrdiff_t{row} * index;
    if (row > 0) std::copy_backward(old, old + index, old + row + index);
    values[row * (index + 1) + index] = 0;
  }
  return index;
}

void Profile::KeepTypes(absl::Span<const int> types) {
  std::vector<int> all(type_count());
  std::iota(all.begin(), all.end(), 0);
  if (types == all) return;
  auto& values = *data_.mutable_samples()->mutable_values();
  std::vector<int64_t> row(all.size());
  int size = 0;
  for (SampleId sample = 0; sample < sample_count(); ++sample) {
    std::copy_n(values.data() + sample * row.size(), row.size(), row.begin());
    for (const int index : types) values[size++] = row[index];
  }
  values.Truncate(size);
  google::protobuf::RepeatedPtrField<ir::SampleType> kept;
  for (const int index : types) *kept.Add() = type(index);

  data_.mutable_sample_types()->Swap(&kept);
  if (FindType(string(metadata().default_sample_type())) < 0)
    mutable_metadata().clear_default_sample_type();
}

void Profile::DropTypes(absl::FunctionRef<bool(const ir::SampleType&)> unwanted) {
  std::vector<int> kept;
  const int main_type = default_type();
  for (int index = 0; index < type_count(); ++index) {
    if (index == main_type || !unwanted(type(index))) kept.push_back(index);
  }
  KeepTypes(kept);
}

void Profile::EditLabels(absl::FunctionRef<void(std::vector<Label>&)> edit) {
  constexpr LabelSetId kPending = UINT32_MAX;
  ir::LabelSets table;
  table.add_end(0);
  std::vector<LabelSetId> edited(label_set_count(), kPending);
  for (LabelSetId& id : *data_.mutable_samples()->mutable_labels()) {
    if (edited[id] == kPending) {
      std::vector<Label> set = labels(id);
      edit(set);
      for (const Label& label : set) AppendRow(label, table);
      edited[id] = set.empty() ? 0 : table.end_size();
      if (!set.empty()) table.add_end(table.key_size());
    }
    id = edited[id];
  }
  data_.mutable_label_sets()->Swap(&table);
}

void Profile::DropOrder() {
  if (!ordered()) return;
  const int types = type_count();
  ir::Samples sums;
  SampleIndex rows;
  for (SampleId sample = 0; sample < sample_count(); ++sample) {
    const int row = static_cast<int>(rows.FindOrInsert(stack_of(sample), labels_of(sample), sums));
    if (row == sums.stack_size()) {
      sums.add_stack(stack_of(sample));
      sums.add_labels(labels_of(sample));
      sums.mutable_values()->Resize((row + 1) * types, 0);
    }
    for (int index = 0; index < types; ++index)
      (*sums.mutable_values())[row * types + index] += value(sample, index);
  }
  ReplaceSamples(std::move(sums));
}

}  // namespace profconv
