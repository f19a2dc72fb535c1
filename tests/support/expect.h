#pragma once

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace profconv::test {

// An error with the text `fault`, unless the invariant holds.
template <typename... Pieces>
absl::Status Expect(bool holds, const Pieces&... fault) {
  return holds ? absl::OkStatus() : absl::InternalError(absl::StrCat(fault...));
}

}  // namespace profconv::test
