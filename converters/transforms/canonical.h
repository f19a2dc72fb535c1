#pragma once

#include "absl/status/status.h"
#include "converters/model/profile.h"

namespace profconv {

// Sorts the rows of every table by their content, so that profiles with the same content have the
// same bytes. Samples with times are sorted by them. Other rows must have no repeats.
absl::Status Canonicalize(Profile& profile);

}  // namespace profconv
