#include "converters/formats/otlp/dictionary.h"

#include <bit>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "converters/base/limits.h"

namespace profconv::otlp {

Dictionary::Dictionary(const Message& message, bool& damaged, ProfileBuilder& builder)
    : damaged_(damaged), builder_(builder) {
  message.ForEachField([&](const protobuf::Field& field) {
    if (field.number < rows_.size()) rows_[field.number].push_back(field.bytes);
  });
}

absl::string_view Dictionary::BytesOf(int table, uint64_t index) const {
  if (index < rows_[table].size()) return rows_[table][index];
  damaged_ |= index != 0;
  return {};
}

StringId Dictionary::Intern(uint64_t string) {
  const auto [entry, added] = strings_.try_emplace(string);
  return added ? entry->second = builder_.InternString(String(string)) : entry->second;
}

// NOLINTNEXTLINE(misc-no-recursion): a list inside a list is passed over.
AttributeValue Dictionary::ValueOf(const Message& message, bool in_list) const {
  AttributeValue value;
  message.ForEachField([&](const protobuf::Field& field) {
    if (field.number == any::kString) value.text = std::string(field.bytes);
    if (field.number == any::kStringIndex)
      value.text = std::string(String(field.value).substr(0, kHugeNameBytes));
    if (field.number == any::kBool) value.text = field.value != 0 ? "true" : "false";
    if (field.number == any::kInt) value.number = static_cast<int64_t>(field.value);
    if (field.number == any::kDouble)
      value.text = absl::StrFormat("%.15g", std::bit_cast<double>(field.value));
    if (field.number == any::kBytes) value.text = absl::BytesToHexString(field.bytes);
    if (field.number != any::kArray || in_list) return;
    message.Holding(field.bytes).ForEachChild(list::kValues, [&](const Message& item) {
      if (value.items.size() < kMaxLabels) value.items.push_back(ValueOf(item, true).Text());
    });
  });
  if (!value.items.empty()) value.text = absl::StrJoin(value.items, ",");
  return value;
}

Attribute Dictionary::AttributeAt(uint64_t index) const {
  const Message row = Row(dictionary::kAttributes, index);
  return {String(row.Number(attribute::kKey)), ValueOf(row.Child(attribute::kValue)),
          String(row.Number(attribute::kUnit))};
}

Attribute Dictionary::KeyValueOf(const Message& message) const {
  const absl::string_view key = message.Bytes(key_value::kKey);
  return {key.empty() ? String(message.Number(key_value::kKeyIndex)) : key,
          ValueOf(message.Child(key_value::kValue))};
}

MappingId Dictionary::MappingAt(uint64_t index) {
  const auto [entry, added] = mappings_.try_emplace(index);
  if (!added || index == 0) return entry->second;
  const Message row = Row(dictionary::kMappings, index);
  ir::Mapping result;
  result.set_memory_start(row.Number(mapping::kStart));
  result.set_memory_limit(row.Number(mapping::kLimit));
  result.set_file_offset(row.Number(mapping::kOffset));
  result.set_file(Intern(row.Number(mapping::kFile)));
  for (const uint64_t id : row.Numbers(mapping::kAttributes)) {
    Attribute found = AttributeAt(id);
    if (!absl::ConsumePrefix(&found.key, kBuildIdKey) || found.value.text.empty() ||
        (result.build_id() != 0 && found.key != "gnu"))
      continue;
    result.set_build_id(builder_.InternString(
        found.key == "gnu" ? found.value.text : absl::StrCat(found.key, ":", found.value.text)));
  }
  return entry->second = builder_.InternMapping(result);
}

FunctionId Dictionary::FunctionAt(uint64_t index) {
  const auto [entry, added] = functions_.try_emplace(index);
  if (!added || index == 0) return entry->second;
  const Message row = Row(dictionary::kFunctions, index);
  return entry->second = builder_.InternFunction(
             {Intern(row.Number(function::kName)), Intern(row.Number(function::kSystemName)),
              Intern(row.Number(function::kFile)),
              static_cast<int64_t>(row.Number(function::kStartLine))});
}

const std::vector<LocationId>& Dictionary::FramesAt(uint64_t index) {
  std::vector<LocationId>& frames = frames_[index];
  if (!frames.empty()) return frames;
  const Message row = Row(dictionary::kLocations, index);
  Location frame{.mapping = MappingAt(row.Number(location::kMapping)),
                 .address = row.Number(location::kAddress)};
  for (const uint64_t id : row.Numbers(location::kAttributes)) {
    if (const Attribute found = AttributeAt(id);
        found.key == kFrameTypeKey && found.value.text == "kernel")
      frame.marks = ir::KERNEL;
  }
  std::vector<Message> lines;
  row.ForEachChild(location::kLines, [&](const Message& item) { lines.push_back(item); });
  if (lines.empty()) lines.push_back(row.Holding(""));
  for (; !lines.empty(); lines.pop_back(), frame.marks |= ir::INLINED) {
    frame.function = FunctionAt(lines.back().Number(line::kFunction));
    frame.line = static_cast<int64_t>(lines.back().Number(line::kLine));
    frame.column = static_cast<int64_t>(lines.back().Number(line::kColumn));
    frames.push_back(frame == Location() ? builder_.InternFrame({.name = kUnknown})
                                         : builder_.InternLocation(frame));
  }
  return frames;
}

StackId Dictionary::StackAt(uint64_t index) {
  const auto [entry, added] = stacks_.try_emplace(index);
  if (!added) return entry->second;
  size_t depth = 0;
  for (std::vector<uint64_t> ids = Row(dictionary::kStacks, index).Numbers(stack::kLocations);
       !ids.empty() && !damaged_ && builder_.status().ok(); ids.pop_back()) {
    const std::vector<LocationId>& frames = FramesAt(ids.back());
    damaged_ |= (depth += frames.size()) > kMaxStackFrames;
    for (const LocationId frame : frames) entry->second = builder_.Push(entry->second, frame);
  }
  return entry->second;
}

Label Dictionary::LabelOf(const Attribute& found, bool of_resource) {
  for (const auto& [label, key] : kAttributeOfLabel) {
    if (found.key == key)
      return {builder_.InternString(label), builder_.InternString(found.value.Text())};
  }
  const bool needs_prefix = of_resource && !IsResourceKey(found.key) && !found.key.empty();
  return {builder_.InternString(absl::StrCat(needs_prefix ? kResourcePrefix : "", found.key)),
          builder_.InternString(found.value.text), found.value.number.value_or(0),
          builder_.InternString(found.unit)};
}

LabelSetId Dictionary::LabelsOf(std::vector<Label> labels, absl::Span<const uint64_t> attributes,
                                uint64_t link_index) {
  damaged_ |= labels.size() + attributes.size() > kMaxLabels;
  if (damaged_) return 0;
  for (const uint64_t index : attributes) {
    const auto [entry, added] = labels_.try_emplace(index);
    if (added) entry->second = LabelOf(AttributeAt(index), /*of_resource=*/false);
    std::erase_if(labels,
                  [key = entry->second.key](const Label& label) { return label.key == key; });
    labels.push_back(entry->second);
  }
  if (link_index != 0) {
    const Message row = Row(dictionary::kLinks, link_index);
    for (const auto& [key, id] : {std::pair(kTraceLabel, row.Bytes(link::kTraceId)),
                                  {kSpanLabel, row.Bytes(link::kSpanId)}}) {
      if (!id.empty())
        labels.push_back({builder_.InternString(key),
                          builder_.InternString(absl::BytesToHexString(id.substr(0, 16)))});
    }
  }
  std::erase_if(labels, [&](const Label& label) {
    return label.key == 0 || !builder_.detail().KeepsLabel(builder_.profile().string(label.key));
  });
  return builder_.InternLabels(labels);
}

}  // namespace profconv::otlp
