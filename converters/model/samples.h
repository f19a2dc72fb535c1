// Changes to the table of samples that leave the other tables alone.

#pragma once

#include "absl/types/span.h"
#include "converters/model/profile.h"

namespace profconv {

// Keeps these sample types, in this order.
void KeepTypes(absl::Span<const int> types, Profile& profile);

// Sums the samples of an ordered profile that have equal stacks and labels. The result is what a
// builder would have made if it had not been asked for order.
void DropOrder(Profile& profile);

}  // namespace profconv
