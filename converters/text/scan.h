// Searches over blocks of text.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/strings/string_view.h"

namespace profconv {

// Where the lines of a block start. One pass finds them all, which is much quicker than a search
// for each.
class LineIndex {
 public:
  // `block` ends in a line feed, or is empty.
  void Build(absl::string_view block);

  uint32_t size() const { return size_; }
  // The offset of a line. That of line size() is the size of the block.
  uint32_t start(uint32_t line) const { return starts_[line]; }
  // The lines from `first` up to `end`, with their line ends.
  absl::string_view text(uint32_t first, uint32_t end) const {
    return {data_ + starts_[first], starts_[end] - starts_[first]};
  }
  char first_byte(uint32_t line) const { return data_[starts_[line]]; }
  bool IsEmpty(uint32_t line) const {
    const uint32_t length = starts_[line + 1] - starts_[line];
    return length <= 2 && (length == 1 || first_byte(line) == '\r');
  }

 private:
  const char* data_ = nullptr;
  std::unique_ptr<uint32_t[]> starts_;
  size_t capacity_ = 0;
  uint32_t size_ = 0;
};

// How many bytes two texts share at their start, and at their end.
size_t CommonPrefixLength(absl::string_view a, absl::string_view b);
size_t CommonSuffixLength(absl::string_view a, absl::string_view b);

}  // namespace profconv
