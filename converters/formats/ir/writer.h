// Writes the IR as framing.h describes it.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::pcir {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::pcir
