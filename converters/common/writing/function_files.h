// The source file in which each function is written.
#pragma once

#include <vector>

#include "converters/model/profile.h"

namespace profconv {

// For each location. Where frames have only the files of their lines, which may be those of inlined
// code, it is the file that has most of the function's lines.
std::vector<StringId> FilesOfFunctions(const Profile& profile);

}  // namespace profconv
