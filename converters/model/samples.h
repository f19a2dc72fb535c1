// Changes to the table of samples that leave the other tables alone.

#pragma once

#include "absl/types/span.h"
#include "converters/model/profile.h"

namespace profconv {

// Keeps these sample types, in this order.
void KeepTypes(absl::Span<const int> types, Profile& profile);

// Sums the events of an ordered profile, with the result that a builder has which was not asked
// for order.
void DropOrder(Profile& profile);

}  // namespace profconv
