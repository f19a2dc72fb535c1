// Outputs are made to be shared, so they must not hold what a recording happens to know.

#pragma once

#include "converters/model/profile.h"

namespace profconv {

// Removes the arguments of the recorded command line, and where the kernel was loaded.
//
// Of the source's header, only the lines that are known to be harmless stay. Addresses in the
// kernel become offsets: from the start of their mapping, or else from the lowest of them.
void RemoveSecrets(Profile& profile);

}  // namespace profconv
