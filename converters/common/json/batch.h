// Some items of an array, on their way from text to a visitor. Any thread may parse them.
#pragma once

#include <string>

#include "converters/common/json/parser.h"
#include "converters/common/json/stream.h"

namespace profconv::json {

class Batch {
 public:
  explicit Batch(MemoryBudget& memory) : values_(&memory), charge_(&memory) {}

  // Takes a copy of whole items with commas between them, which start at `place`.
  absl::Status Assign(absl::string_view items, Place place);
  // Parses the items, and finds these members of each. False if an item is malformed.
  bool Parse(absl::Span<const absl::string_view> keys);
  // Visits the items before the first that is malformed. `index` is that of the next in its array.
  absl::Status Visit(absl::string_view name, size_t& index, Stream::VisitMembers visit) const;
  // What is wrong with the first item that is malformed.
  const absl::Status& fault() const { return fault_; }

 private:
  simdjson::error_code ParseRange(size_t start, size_t size);
  size_t FindFault();

  std::string buffer_;  // The text, with the parser's room on both sides.
  size_t size_ = 0;
  Place place_;
  simdjson::dom::parser parser_;
  simdjson::dom::document document_;
  std::pmr::vector<Value> values_;  // Each item, followed by its members.
  size_t used_ = 0;
  size_t key_count_ = 0;
  absl::Status fault_;
  MemoryCharge charge_;
};

}  // namespace profconv::json
