// Writes the text of `perf script`, as speedscope and the folding tools read it. Each sample type
// is an event, and the default one comes first.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::perf_script {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::perf_script
