#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"

namespace profconv {

// The index of the sample type of this name. An event may be named without its modifiers where that
// is unambiguous: "cycles" for "cycles:ppp". The error lists the types that there are.
absl::StatusOr<int> FindNamedType(absl::string_view name, const Profile& profile);

// Gives the default sample type a name, and a unit if it is a bare count. Either may be empty. A
// unit that the input states is kept, since the values would be wrong in another unit.
absl::Status NameType(absl::string_view name, absl::string_view unit, Profile& profile,
                      Diagnostics& diagnostics);

}  // namespace profconv
