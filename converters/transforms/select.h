#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/model/profile.h"

namespace profconv {

// Keeps only the sample type of this name. An event may be named without its modifiers where that
// is unambiguous: "cycles" for "cycles:ppp". The error lists the types that there are.
absl::Status SelectType(absl::string_view name, Profile& profile);

}  // namespace profconv
