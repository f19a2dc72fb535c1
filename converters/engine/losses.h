// What is lost when a profile is written in a format that has no place for all of it.

#pragma once

#include "absl/status/status.h"
#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"
#include "converters/plugin/format.h"

namespace profconv {

// Reports each loss that the writer's Keeps imply. An error if the profile cannot be written.
absl::Status ReportLosses(const Profile& profile, const Format& format, Diagnostics& diagnostics);

// Reports that only the default sample type is written. A count of samples beside their weight is
// the same thing measured twice, and is not mentioned.
void ReportOtherTypes(const Profile& profile, Diagnostics& diagnostics);

}  // namespace profconv
