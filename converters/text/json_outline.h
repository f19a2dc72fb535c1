// A quick look at text that may be JSON, and may be only the start of it. Detection goes by this,
// so that other input never loads the parser, and so do messages, since the parser names no place.

#pragma once

#include <cstddef>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv::json {

struct Outline {
  enum class Shape {
    kWhole,     // One array or object, and nothing else.
    kOpen,      // The text ends inside it.
    kFollowed,  // More text comes after it, as in a log of JSON lines.
    kTooDeep,
    kMalformed,
  };

  // Whether the outermost object has this key, as far as the scan got.
  bool Has(absl::string_view key) const;

  Shape shape = Shape::kMalformed;
  absl::string_view text;               // As far as the scan got.
  std::vector<absl::string_view> keys;  // Of the outermost object, with their escapes.
};

// Checks the structure, but not the escapes in strings or the range of numbers.
Outline OutlineOf(absl::string_view text);

}  // namespace profconv::json
