// The groups that --group-by has made root frames of, each with the weights of its functions.

#pragma once

#include <string>
#include <vector>

#include "converters/report/function_table.h"

namespace profconv {

struct Group {
  std::string
      name;  // Such as "nginx, tid=4711". A thread's command is added if all its samples share one.
  int64_t total = 0;
  FunctionTable functions;  // Only its list of functions is filled in.
};

// For the default type, heaviest first. Empty if the profile has no such frames.
std::vector<Group> GroupsOf(const Profile& profile);

}  // namespace profconv
