// Brings the values of several profiles to the same sample types and units.

#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/model/builder.h"
#include "converters/model/profile.h"

namespace profconv {

// The sample type that counts samples, and the name that CPU time of any source gets in a merge.
inline constexpr absl::string_view kSamplesType = "samples";
inline constexpr absl::string_view kCpuType = "cpu";

// The sample types of a profile, as values that do not refer to its strings.
struct SampleTypes {
  struct Type {
    // Go's and Haiku's `cpu`, or perf's cpu-clock and task-clock, in a unit of time.
    bool IsCpuTime() const;

    std::string name;
    std::string unit;
    uint32_t decimals = 0;
    ir::SampleType::Accuracy accuracy = ir::SampleType::EXACT;
    bool operator==(const Type&) const = default;
  };

  static SampleTypes Of(const Profile& profile);
  // Appends the types, and names the default.
  void AddTo(ProfileBuilder& builder) const;
  // Null if no type has this name.
  const Type* Find(absl::string_view name) const;
  bool operator==(const SampleTypes&) const = default;

  std::vector<Type> types;
  std::string default_name;
};

// The types of a sum of two profiles. Types are matched by name, and each gets the finer unit.
// If the profiles differ in their types but agree on the default, the types that both have are
// kept. Default types that are both CPU time agree, whatever their names.
//
// The result does not depend on which argument is which. The error for unlike types says what the
// user can do, and is worded for the input that has `next`.
absl::StatusOr<SampleTypes> CommonTypes(const SampleTypes& known, const SampleTypes& next);

// Converts the values of `samples`. `to` is a result of CommonTypes() for `from`.
absl::Status ConvertValues(const SampleTypes& from, const SampleTypes& to, ir::Samples& samples);

// Gives a profile the types `to`, which are a result of CommonTypes() for its own.
absl::Status ConvertTypes(const SampleTypes& to, Profile& profile);

// The error for values of a type that outgrow 64 bits.
absl::Status SumOverflowError(const SampleTypes::Type& type);

}  // namespace profconv
