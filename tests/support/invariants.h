// What must hold for any bytes at all. The fuzzer and the unit tests check the same things.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/model/profile.h"

namespace profconv::test {

// The name of each reader, and of the targets for other code that parses. docs/dev/testing.md lists
// them.
std::vector<std::string> FuzzTargets();

// With the first two, only one input in four is also read on the fast path.
enum class Checks {
  kNoWriter,   // Nor is the input read again without detail.
  kOneWriter,  // The size of the input picks it.
  kAll,
};

// Gives `bytes` to a target. A refusal is no fault, if its message is fit to print. A profile must
// pass the validator and CheckWriters(), be the same on the fast path, and have the same stacks
// when no detail is asked for.
absl::Status CheckInvariants(absl::string_view target, absl::string_view bytes,
                             Checks checks = Checks::kAll);

// Every writer takes the profile or says why not, and the weight in its output is the profile's.
absl::Status CheckWriters(const Profile& profile);

}  // namespace profconv::test
