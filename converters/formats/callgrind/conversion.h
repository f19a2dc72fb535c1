// From a parsed callgrind file to a profile.

#pragma once

#include "absl/status/statusor.h"
#include "converters/formats/callgrind/parser.h"
#include "converters/plugin/format.h"

namespace profconv::callgrind {

// `file` has at least one function.
absl::StatusOr<Profile> ToProfile(File file, const ReadContext& context);

}  // namespace profconv::callgrind
