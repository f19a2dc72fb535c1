#pragma once

#include "absl/status/status.h"
#include "converters/model/profile.h"

namespace profconv {

// Puts the rows of every table in an order that follows from their content, so that profiles which
// hold the same are the same bytes. The profile must be unordered, with no two rows alike.
absl::Status Canonicalize(Profile& profile);

}  // namespace profconv
