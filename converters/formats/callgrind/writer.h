// Writes the callgrind format, for KCachegrind and callgrind_annotate. reader.cc shows the layout.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::callgrind {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::callgrind
