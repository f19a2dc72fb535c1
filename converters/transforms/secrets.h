// Outputs are made to be shared, so they must not hold what a recording happens to know.

#pragma once

#include "converters/model/profile.h"

namespace profconv {

// Removes the arguments of the recorded command line, and where the kernel was loaded.
//
// Of the source's header, only the lines that are known to be harmless stay. The kernel and each
// module are moved to where x86-64 has them without address randomisation.
void RemoveSecrets(Profile& profile);

}  // namespace profconv
