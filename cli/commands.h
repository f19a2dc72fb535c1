#pragma once

#include "cli/flags.h"

namespace profconv::cli {

// Does what was asked, and returns the exit status.
int Run(const Request& request);

}  // namespace profconv::cli
