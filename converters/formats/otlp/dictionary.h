// The tables of one message, whose rows go into the builder when a sample first uses them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "converters/formats/otlp/message.h"
#include "converters/formats/otlp/schema.h"
#include "converters/model/builder.h"

namespace profconv::otlp {

// The value of an attribute: a whole number, or else a text.
struct AttributeValue {
  std::string Text() const { return number.has_value() ? absl::StrCat(*number) : text; }

  std::optional<int64_t> number;
  std::string text;
  std::vector<std::string> items;  // Of a list, which `text` has between commas.
};

struct Attribute {
  absl::string_view key;
  AttributeValue value;
  absl::string_view unit;
};

// An index that is out of range gives an empty row, and sets the flag of damage.
class Dictionary {
 public:
  Dictionary(const Message& message, bool& damaged, ProfileBuilder& builder);

  size_t SizeOf(int table) const { return rows_[table].size(); }
  absl::string_view String(uint64_t index) const { return BytesOf(dictionary::kStrings, index); }
  Attribute AttributeAt(uint64_t index) const;
  // Of a resource or a scope.
  Attribute KeyValueOf(const Message& message) const;
  StackId StackAt(uint64_t index);
  Label LabelOf(const Attribute& found, bool of_resource);
  // `labels` are those of the resource.
  LabelSetId LabelsOf(std::vector<Label> labels, absl::Span<const uint64_t> attributes,
                      uint64_t link);

 private:
  absl::string_view BytesOf(int table, uint64_t index) const;
  Message Row(int table, uint64_t index) const { return {BytesOf(table, index), damaged_}; }
  AttributeValue ValueOf(const Message& message, bool in_list = false) const;
  StringId Intern(uint64_t string);
  MappingId MappingAt(uint64_t index);
  FunctionId FunctionAt(uint64_t index);
  const std::vector<LocationId>& FramesAt(uint64_t index);

  bool& damaged_;
  ProfileBuilder& builder_;
  std::array<std::vector<absl::string_view>, dictionary::kStacks + 1> rows_;
  // By their indexes.
  absl::flat_hash_map<uint64_t, uint32_t> strings_, mappings_, functions_, stacks_;
  absl::flat_hash_map<uint64_t, Label> labels_;
  absl::flat_hash_map<uint64_t, std::vector<LocationId>> frames_;  // Outermost first.
};

}  // namespace profconv::otlp
