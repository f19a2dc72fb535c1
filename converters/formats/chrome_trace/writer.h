// Writes Chrome's trace events. In each thread, a frame that consecutive samples share becomes one
// X event, which lasts as long as those samples weigh.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::chrome_trace {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::chrome_trace
