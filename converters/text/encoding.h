#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "converters/io/input.h"

namespace profconv {

// The same text as bytes with line feeds: without a byte order mark, which says when to turn UTF-16
// or UTF-32 into UTF-8, and with carriage returns turned into line feeds where there are no others.
// Input that needs none of this is returned as it is.
absl::StatusOr<std::unique_ptr<Input>> Decoded(std::unique_ptr<Input> input);

}  // namespace profconv
