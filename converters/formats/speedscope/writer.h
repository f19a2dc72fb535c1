// Writes speedscope's JSON: one sampled profile for each thread, in time order. A comparison gives
// its two sides instead, since speedscope has no place for a difference.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::speedscope {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::speedscope
