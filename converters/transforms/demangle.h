#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "converters/model/profile.h"

namespace profconv {

// A C++ or Rust symbol as it is written in source, or empty if `symbol` is neither. What tools add
// after a symbol, such as "@plt" or "_[k]", stays.
std::string Demangled(absl::string_view symbol);

// Demangles the names of functions. The symbol stays as the function's system name.
void Demangle(Profile& profile);

}  // namespace profconv
