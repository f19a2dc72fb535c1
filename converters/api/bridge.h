// Between the public types, in profconv::v1, and those of the same names in profconv.

#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "converters/model/profile.h"
#include "profconv/profile.h"

namespace profconv::v1 {

struct ProfileAccess {
  // `profile` is valid.
  static Profile Wrap(profconv::Profile profile);
  static const profconv::Profile& Unwrap(const Profile& profile);
};

inline absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

inline void ThrowIfError(const absl::Status& status) {
  if (!status.ok()) throw Error(std::string(status.message()));
}

template <typename T>
T ValueOrThrow(absl::StatusOr<T> result) {
  ThrowIfError(result.status());
  return *std::move(result);
}

}  // namespace profconv::v1
