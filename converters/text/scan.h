// Searches over blocks of text.

#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

namespace profconv {

struct LineSpan {
  size_t bytes = 0;  // With the line ends.
  uint32_t lines = 0;
};

// The lines that `text` starts with, up to the first later one of less than two characters: an
// empty line, with either line end. `text` ends in a line feed.
LineSpan LinesBeforeShortOne(absl::string_view text);

// How many bytes two texts share at their start, and at their end.
size_t CommonPrefixLength(absl::string_view a, absl::string_view b);
size_t CommonSuffixLength(absl::string_view a, absl::string_view b);

}  // namespace profconv
