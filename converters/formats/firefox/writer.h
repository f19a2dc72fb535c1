// Writes the processed layout, with tables in each thread, as samply does.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::firefox {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::firefox
