// Writes pprof's protocol buffer, such that pprof neither looks for binaries nor shortens names:
// each frame from text has a function with no system name, in a mapping that says it has functions.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::pprof {

absl::Status Write(const Profile& profile, const WriteContext& context, Output& out);
// The same, but an inlined call is a line of its caller's location, which speedscope would drop.
absl::Status WriteForCompiler(const Profile& profile, const WriteContext& context, Output& out);

}  // namespace profconv::pprof
