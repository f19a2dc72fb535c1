// Writes Gecko's layout, which the Firefox Profiler opens in every version.
//
// Its samples have no weights. So a sample of the file stands for a fixed step of weight, and a
// heavier sample of the profile is written several times. Where that rounds, each thread also gets
// a table `exactSamples`, which viewers pass over and profconv reads back.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::firefox {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::firefox
