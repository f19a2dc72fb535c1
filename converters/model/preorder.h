#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"

namespace profconv {

// The place of each node of a tree in a walk from the root, depth first, that takes siblings in
// the order of their ranks. Node 0 is the root, and a parent comes before its children.
std::vector<uint32_t> PreorderPlaces(absl::Span<const uint32_t> parents,
                                     absl::FunctionRef<uint32_t(uint32_t node)> rank_of);

// From the place of each item to the item at each place, or back.
std::vector<uint32_t> Inverted(absl::Span<const uint32_t> permutation);

}  // namespace profconv
