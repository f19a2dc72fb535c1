#pragma once

#include <string>
#include <vector>

#include "converters/report/function_table.h"

namespace profconv {

// Why a profile's weights may say little, each with its cure: it is cut short, has few samples, or
// is mostly idle. The sentences are safe to print.
std::vector<std::string> DoubtsAbout(const Profile& profile, const FunctionTable& functions);

}  // namespace profconv
