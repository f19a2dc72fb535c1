// Makes a profile small enough for a viewer.
#pragma once

#include "absl/status/status.h"
#include "converters/model/profile.h"

namespace profconv {

// Cuts each call that has less than `percent` of the default type, with all below it. Its weight
// goes to [not shown] under its caller. In a comparison, the larger side counts.
absl::Status PruneSmallCalls(double percent, Profile& profile);

}  // namespace profconv
