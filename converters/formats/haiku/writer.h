// Writes the layout of Haiku's `profile`, which block.h describes: one block for each thread, with
// the self weight of each function.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::haiku {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::haiku
