#pragma once

#include "absl/status/status.h"
#include "profconv/ir.pb.h"

namespace profconv {

// Checks all that ir.proto promises and that writers rely on: columns of equal length, rows 0,
// indices in range, parents before children, the depth of stacks, and sums that fit in 64 bits.
// The result of every reader passes through here.
absl::Status Validate(const ir::Profile& profile);

}  // namespace profconv
