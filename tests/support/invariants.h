// What must hold for any bytes at all. The fuzzer and the unit tests check the same things.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/model/profile.h"

namespace profconv::test {

// The name of each reader, "detection" and "repair".
std::vector<std::string> FuzzTargets();

// Writing and reading back is most of the work. With kOne, the size of the input picks at most one
// writer, and a fuzzer tries several times as many inputs.
enum class Writers { kAll, kOne };

// Gives `bytes` to a target. A refusal is no fault, if its message is fit to print. A profile must
// pass the validator and CheckWriters(), and be the same on the fast path.
absl::Status CheckInvariants(absl::string_view target, absl::string_view bytes,
                             Writers writers = Writers::kAll);

// Every writer takes the profile or says why not, and the weight in its output is the profile's.
absl::Status CheckWriters(const Profile& profile);

}  // namespace profconv::test
