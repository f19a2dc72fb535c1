// Reads the IR as framing.h describes it.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::pcir {

Match Detect(absl::string_view head);
absl::StatusOr<Profile> Read(Input& input, const ReadContext& context);

}  // namespace profconv::pcir
