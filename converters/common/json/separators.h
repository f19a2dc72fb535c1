// Finds where the items of an array or an object end, without parsing them. It follows only
// strings and the depth of brackets, 64 bytes at a time; the parser checks the rest.

#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"

namespace profconv::json {

// A scan starts at an item. The separators are the commas between that item and its siblings, and
// the bracket that closes their array or object.
class SeparatorScan {
 public:
  enum class Until { kFirstSeparator, kClosingBracket };

  // Offsets into the text, or npos.
  struct Found {
    size_t stop = absl::string_view::npos;        // The separator that was asked for.
    size_t last_comma = absl::string_view::npos;  // The last comma, if there is no such separator.
  };

  explicit SeparatorScan(Until until) : until_(until) {}

  // `text` follows the text of the call before. The 64 bytes after it must be readable.
  Found Next(absl::string_view text);

  // Whether the text so far ends inside a string, an array or an object of an item.
  bool inside_item() const { return in_string_ || depth_ > 0; }

 private:
  // Bit i tells whether byte i of the `size` bytes at `at` is outside all strings.
  uint64_t OutsideStrings(const char* at, size_t size);

  const Until until_;
  int64_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;  // The next byte follows a backslash.
};

}  // namespace profconv::json
