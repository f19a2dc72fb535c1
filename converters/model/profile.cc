#include "converters/model/profile.h"

#include "absl/strings/str_cat.h"
#include "converters/model/rows.h"

namespace profconv {

Profile::Profile() {
  data_.add_strings("");
  data_.add_mappings();
  AppendRow(Function{}, *data_.mutable_functions());
  AppendRow(Location{}, *data_.mutable_locations());
  data_.mutable_stacks()->add_parent(0);
  data_.mutable_stacks()->add_location(0);
  data_.mutable_label_sets()->add_end(0);
}

size_t Profile::RowBytes(const ir::Profile& data) {
  const ir::Samples& samples = data.samples();
  return data.strings_size() * sizeof(std::string) + data.mappings_size() * sizeof(ir::Mapping) +
         data.functions().name_size() * sizeof(Function) +
         data.locations().function_size() * sizeof(Location) +
         data.label_sets().key_size() * sizeof(Label) +
         (static_cast<size_t>(data.stacks().parent_size()) + samples.stack_size()) * 2 *
             sizeof(uint32_t) +
         (static_cast<size_t>(samples.values_size()) + samples.time_size()) * sizeof(int64_t);
}

std::string Profile::FrameName(LocationId id) const {
  const Location frame = location(id);
  const Function callee = function(frame.function);
  const absl::string_view name = string(callee.name != 0 ? callee.name : callee.system_name);
  if (!name.empty()) return std::string(name);
  return frame.address != 0 ? absl::StrCat("0x", absl::Hex(frame.address)) : std::string(kUnknown);
}

absl::string_view Profile::BinaryOf(LocationId id) const {
  return string(mapping(data_.locations().mapping(static_cast<int>(id))).file());
}

void Profile::Unwind(StackId id, std::vector<LocationId>& frames) const {
  const uint32_t* parents = data_.stacks().parent().data();
  const uint32_t* leaves = data_.stacks().location().data();
  frames.clear();
  for (; id != 0; id = parents[id]) frames.push_back(leaves[id]);
}

std::vector<Label> Profile::labels(LabelSetId id) const {
  std::vector<Label> found;
  if (id == 0) return found;
  const ir::LabelSets& table = data_.label_sets();
  const int row = static_cast<int>(id);
  for (int i = static_cast<int>(table.end(row - 1)); i < static_cast<int>(table.end(row)); ++i) {
    found.push_back({table.key(i), table.text(i), table.number(i), table.unit(i)});
  }
  return found;
}

std::string Profile::LabelText(LabelSetId id, absl::string_view key) const {
  for (const Label& label : labels(id)) {
    if (string(label.key) != key) continue;
    return label.text != 0 ? std::string(string(label.text)) : absl::StrCat(label.number);
  }
  return "";
}

int Profile::FindType(absl::string_view name) const {
  for (int index = 0; index < type_count(); ++index) {
    if (type_name(index) == name) return index;
  }
  return -1;
}

int Profile::default_type() const {
  const StringId name = metadata().default_sample_type();
  const int named = name != 0 ? FindType(string(name)) : -1;
  return named >= 0 ? named : type_count() - 1;
}

int Profile::total_column_of(int index) const {
  const auto is_inclusive = [&](int some) {
    return type(some).accuracy() == ir::SampleType::INCLUSIVE;
  };
  const int column = index - (self_column_of(index) >= 0 ? 2 : 1);
  return column >= 0 && type_name(column) == kTotalColumnType && is_inclusive(column) &&
                 !is_inclusive(index)
             ? column
             : -1;
}

int Profile::self_column_of(int index) const {
  if (index == 0 || type(index).role() == ir::SampleType::SELF_COLUMN) return -1;
  const ir::SampleType& self = type(index - 1);
  const bool belongs = self.role() == ir::SampleType::SELF_COLUMN &&
                       type_unit(index - 1) == type_unit(index) &&
                       self.decimals() == type(index).decimals();
  return belongs ? index - 1 : -1;
}

bool Profile::is_comparison() const {
  return type_count() == 2 && type(0).role() == ir::SampleType::BEFORE &&
         type(1).role() == ir::SampleType::AFTER;
}

int64_t Profile::Total(int type) const {
  int64_t total = 0;
  for (SampleId id = 0; id < sample_count(); ++id) total += value(id, type);
  return total;
}

bool Profile::HasNegativeValues(int type) const {
  for (SampleId id = 0; id < sample_count(); ++id) {
    if (value(id, type) < 0) return true;
  }
  return false;
}

std::string FormatValue(int64_t value, uint32_t decimals) {
  std::string digits = absl::StrCat(Magnitude(value));
  if (decimals > 0) {
    if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
    digits.insert(digits.size() - decimals, 1, '.');
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.back() == '.') digits.pop_back();
  }
  return value < 0 ? "-" + digits : digits;
}

}  // namespace profconv
