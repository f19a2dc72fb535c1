#pragma once

#include "absl/status/status.h"
#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"

namespace profconv {

// Does what pprof does with a profile's drop_frames and keep_frames before it shows anything, and
// clears both fields. A stack is cut above its first frame whose whole name matches drop_frames and
// not keep_frames. Matching frames at the root of a stack stay, so that no stack becomes empty.
absl::Status ApplyDropFrames(Profile& profile, Diagnostics& diagnostics);

}  // namespace profconv
