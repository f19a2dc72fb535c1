// Sorts folded lines by their bytes without writing them out first.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "converters/model/name_tree.h"

namespace profconv::folded {

// "a" sorts before "a.b", but "a;x" after it. So each name has two ranks: as the end of a stack,
// and with a ";" after it.
struct Ranks {
  uint32_t as_leaf = 0;
  uint32_t as_caller = 0;
};
// `names` are sorted, distinct, and hold no ";".
std::vector<Ranks> RankNames(const std::vector<std::string>& names);

// For each node that is marked in `used`, its place among those in the order of their lines.
std::vector<uint32_t> OrderOfLines(const NameTree& tree, const std::vector<bool>& used);

}  // namespace profconv::folded
