// The output of `profconv info`, as docs/info.md describes it.

#pragma once

#include <string>

#include "converters/commands/info.h"

namespace profconv::cli {

std::string InfoText(const Inspection& inspection);

}  // namespace profconv::cli
