// Reads pprof's protocol buffer, which proto/profconv/pprof.proto describes. Every field is kept;
// ids are numbered anew.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::pprof {

Match Detect(absl::string_view head);
absl::StatusOr<Profile> Read(Input& input, const ReadContext& context);

}  // namespace profconv::pprof
