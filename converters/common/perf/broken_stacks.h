#pragma once
#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"

namespace profconv::perf {

// Warns if most stacks end at the sampled function, as they do in code without frame pointers.
// Unless `has_chains` says so, only a stack with callers shows that call chains were recorded.
void WarnOfBrokenStacks(const Profile& profile, int64_t samples, bool has_chains,
                        Diagnostics& diagnostics);

}  // namespace profconv::perf
