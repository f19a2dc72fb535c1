// The weights of a flame graph that profconv wrote. Its titles give them exactly.

#pragma once

#include "absl/status/statusor.h"
#include "converters/formats/flamegraph/drawing.h"
#include "converters/plugin/reader.h"

namespace profconv::flamegraph {

// The boxes have been arranged.
absl::StatusOr<Profile> ReadOwnTitles(const Drawing& drawing, const ReadContext& context);

}  // namespace profconv::flamegraph
