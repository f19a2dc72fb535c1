// Gecko's layout has one string for a frame, from which the viewer takes the name and the place:
//
//   churn (file:///a.html:2:15)[7]     JavaScript, with its script, line and column
//   file:///a.html:2:15                the top level of a script
//   malloc (in libc.so.6) + 12         native code, with its binary
//   0x7f3a01c2                         native code with no symbol
//   js::RunScript                      a label

#pragma once

#include <string>

#include "absl/strings/string_view.h"
#include "converters/model/builder.h"

namespace profconv::firefox {

// A made-up frame below all stacks.
inline constexpr absl::string_view kRoot = "(root)";

// The address in a name such as 0x7f3a01c2.
std::optional<uint64_t> AddressIn(absl::string_view name);

// The result has views of `location` and of `storage`.
Frame ParseLocation(absl::string_view location, std::string& storage);

}  // namespace profconv::firefox
