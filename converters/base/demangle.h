#pragma once

#include <string>

namespace profconv {

enum class Parameters { kKept, kDropped };

// The name that a symbol of C++ or Rust stands for, or the empty text if it is no such symbol, or
// would be longer than 64 KiB.
std::string DemangleSymbol(const std::string& symbol, Parameters parameters);

}  // namespace profconv
