// The weight of each function of a profile: what tables and diffs are made from.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "converters/model/profile.h"

namespace profconv {

struct FunctionWeight {
  std::string name;
  int64_t self = 0;
  int64_t total = 0;  // With its callees. A sample counts once, however deep the recursion.
};

// What 100% of a sample type is. Where weights cancel out, as in a difference, it is the sum of
// their magnitudes.
int64_t WholeOf(const Profile& profile, int type);

// The functions of the default sample type, as a table shows them.
struct FunctionTable {
  static FunctionTable Of(const Profile& profile);

  // At most `count` functions, by the magnitude of `weight`, then of the other weight, then by
  // name.
  std::vector<FunctionWeight> Heaviest(int64_t FunctionWeight::*weight, size_t count) const;

  // Those that have a weight, in the order of their names. [not shown] is not among them.
  std::vector<FunctionWeight> functions;
  FunctionWeight not_shown;
  int64_t without_frames = 0;  // The weight of samples that have an empty stack.

  int64_t whole = 0;
  bool has_self_column = false;  // Self weights come from a report's Self column.
};

}  // namespace profconv
