// How a writer says what its format has no place for.

#pragma once

#include "absl/status/status.h"
#include "converters/model/diagnostics.h"
#include "converters/model/profile.h"

namespace profconv {

// For a writer that writes the default sample type alone. A count of samples beside their weight
// is the same thing measured twice, and is not worth a word.
void ReportOtherTypes(const Profile& profile, Diagnostics& diagnostics);

// For a writer that would have nothing to write, since the default type is zero throughout.
absl::Status AllZeroError(const Profile& profile);

}  // namespace profconv
