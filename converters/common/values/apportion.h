// Turning shares into whole numbers without losing weight.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace profconv {

// Splits `total` in proportion to `shares`, which are finite and not negative, and of which there
// is at least one. The parts add up to `total` exactly: what rounding down leaves goes to the
// largest remainders. If all shares are zero, the first part gets all.
std::vector<int64_t> Apportion(int64_t total, absl::Span<const double> shares);

}  // namespace profconv
