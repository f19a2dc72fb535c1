// Bringing the values of several profiles to the same sample types and units.

#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/model/builder.h"
#include "converters/model/profile.h"

namespace profconv {

// The sample types of a profile, apart from its strings.
struct SampleTypes {
  struct Type {
    std::string name;
    std::string unit;
    uint32_t decimals = 0;
    ir::SampleType::Accuracy accuracy = ir::SampleType::EXACT;
    bool operator==(const Type&) const = default;
  };

  static SampleTypes Of(const Profile& profile);
  // Appends the types, and names the default.
  void AddTo(ProfileBuilder& builder) const;
  bool operator==(const SampleTypes&) const = default;

  std::vector<Type> types;
  std::string default_name;
};

// Types that hold the values of both without loss: matched by name, each in the finer unit. The
// result does not depend on which is which. Unlike types are an error that says what to do, worded
// for the input that has `next`.
absl::StatusOr<SampleTypes> CommonTypes(const SampleTypes& known, const SampleTypes& next);

// Converts rows of values in place. `to` is a result of CommonTypes() for `from`.
absl::Status ConvertValues(const SampleTypes& from, const SampleTypes& to,
                           absl::Span<int64_t> values);

// The error for values of a type that outgrow 64 bits.
absl::Status SumOverflowError(const SampleTypes::Type& type);

}  // namespace profconv
