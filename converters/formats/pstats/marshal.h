// The part of Python's marshal format that pstats needs: numbers, strings, tuples and dictionaries.

#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/base/memory_budget.h"

namespace profconv::pstats {

// This bit of a type code says that later objects may refer back to this one.
inline constexpr uint8_t kReferable = 0x80;

struct Object {
  enum class Kind { kOther, kNumber, kString, kTuple, kDictionary };

  bool IsTupleOf(size_t size) const { return kind == Kind::kTuple && items.size() == size; }

  Kind kind = Kind::kOther;
  double number = 0;
  absl::string_view text;
  std::pmr::vector<const Object*> items;  // Of a dictionary: its keys and values in turn.
};

// The first object is the outermost. Strings are views of `bytes`. An object may contain itself.
absl::StatusOr<std::pmr::deque<Object>> Unmarshal(absl::string_view bytes, MemoryBudget& memory);

}  // namespace profconv::pstats
