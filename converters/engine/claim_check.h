#pragma once

#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"
#include "converters/plugin/claims.h"

namespace profconv {

// Compares a profile with the figures that its source states, and warns of each kind of figure
// that it misses. A function may weigh less than its claim by as much as [not shown] could hide,
// but never more.
void CheckClaims(const Profile& profile, const Claims& claims, Diagnostics& diagnostics);

// Adds a column of totals for the default type, from the claims of kShownTotal.
absl::Status AddStatedTotals(const Claims& claims, Profile& profile);

}  // namespace profconv
