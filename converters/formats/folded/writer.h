// Writes folded stacks, sorted by their bytes, with the command as the root frame.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::folded {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::folded
