// A flame graph as one SVG file. It is a complete picture without its script, which adds zoom and
// search.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::flamegraph {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::flamegraph
