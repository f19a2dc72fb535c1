// The output of `profconv info`, as docs/info.md describes it.

#pragma once

#include <cstddef>
#include <string>

#include "converters/commands/info.h"

namespace profconv::cli {

// Each table has at most `top` rows, and fits `width` columns.
std::string InfoText(const Inspection& inspection, size_t top, size_t width);

}  // namespace profconv::cli
