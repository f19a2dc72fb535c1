#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "converters/model/profile.h"

namespace profconv {

struct FunctionWeight {
  std::string name;
  int64_t self = 0;
  int64_t total = 0;  // With its callees. A sample counts once, however deep the recursion.
};

// The weights of a sample type for each name that a frame has, in the order of the names.
std::vector<FunctionWeight> WeighFunctions(const Profile& profile, int type);

// At most `count` of them, by the magnitude of one weight. Those with none are left out.
std::vector<FunctionWeight> Heaviest(std::vector<FunctionWeight> functions,
                                     int64_t FunctionWeight::*weight, size_t count);

}  // namespace profconv
