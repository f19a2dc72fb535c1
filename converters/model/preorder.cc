#include "converters/model/preorder.h"

#include <algorithm>

namespace profconv {

// Every pass runs along the table, not down the tree, and only forks are sorted.
std::vector<uint32_t> PreorderPlaces(absl::Span<const uint32_t> parents,
                                     absl::FunctionRef<uint32_t(uint32_t node)> rank_of) {
  const uint32_t count = parents.size();
  std::vector<uint32_t> sizes(count, 1);
  for (uint32_t node = count - 1; node > 0; --node) sizes[parents[node]] += sizes[node];

  struct Sibling {
    uint64_t parent_and_rank;
    uint32_t node;
    uint32_t size;
  };
  std::vector<Sibling> siblings;
  for (uint32_t node = 1; node < count; ++node) {
    if (sizes[node] + 1 != sizes[parents[node]])
      siblings.push_back({uint64_t{parents[node]} << 32 | rank_of(node), node, sizes[node]});
  }
  std::sort(siblings.begin(), siblings.end(), [](const Sibling& a, const Sibling& b) {
    return a.parent_and_rank < b.parent_and_rank;
  });

  std::vector<uint32_t> places = std::move(sizes);  // At first, counted from the parent's.
  std::fill(places.begin(), places.end(), 1);
  for (size_t i = 1; i < siblings.size(); ++i) {
    const Sibling& elder = siblings[i - 1];
    if (elder.parent_and_rank >> 32 == siblings[i].parent_and_rank >> 32)
      places[siblings[i].node] = places[elder.node] + elder.size;
  }
  places[0] = 0;
  for (uint32_t node = 1; node < count; ++node) places[node] += places[parents[node]];
  return places;
}

std::vector<uint32_t> Inverted(absl::Span<const uint32_t> permutation) {
  std::vector<uint32_t> inverse(permutation.size());
  for (uint32_t i = 0; i < permutation.size(); ++i) inverse[permutation[i]] = i;
  return inverse;
}

}  // namespace profconv
