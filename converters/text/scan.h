// Searches over blocks of text, 16 bytes at a time. They use the compiler's portable vectors, which
// become SSE2 or NEON, and plain code elsewhere.

#pragma once

#include <cstddef>

#include "absl/strings/string_view.h"

namespace profconv {

// The length of the lines before the first empty one, which may hold a carriage return. With no
// such line, the whole length.
size_t LengthBeforeEmptyLine(absl::string_view text);

size_t CountByte(absl::string_view text, char byte);

// How many bytes two texts share at their start, and at their end.
size_t CommonPrefixLength(absl::string_view a, absl::string_view b);
size_t CommonSuffixLength(absl::string_view a, absl::string_view b);

}  // namespace profconv
