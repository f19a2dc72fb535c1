// Brings the values of several profiles to the same sample types and units.

#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/base/diagnostics.h"
#include "converters/model/builder.h"
#include "converters/model/profile.h"

namespace profconv {

// The sample types of a profile, as values that do not refer to its strings.
struct SampleTypes {
  struct Type {
    bool RatesDiffer() const;

    std::string name;
    std::string unit;
    uint32_t decimals = 0;
    ir::SampleType::Accuracy accuracy = ir::SampleType::EXACT;
    ir::SampleType::Measure measure = ir::SampleType::UNKNOWN;
    ir::SampleType::Role role = ir::SampleType::WEIGHT;
    // The range of the intervals that inputs state, or 0.
    int64_t shortest_interval = 0;
    int64_t longest_interval = 0;
    bool all_state_interval = false;
    bool is_spare = false;  // A time from AddSpareTime(), which is left out unless it is needed.

    bool operator==(const Type&) const = default;
  };

  static SampleTypes Of(const Profile& profile);
  // Appends the types, and names the default.
  void AddTo(ProfileBuilder& builder) const;
  // Null if no type has this name.
  const Type* Find(absl::string_view name) const;
  const Type& default_type() const { return *Find(default_name); }
  bool operator==(const SampleTypes&) const = default;

  std::vector<Type> types;
  std::string default_name;
};

// The types of a sum of two profiles. Types are matched by name, and each gets the finer unit.
// If the profiles differ in their types but agree on the default, the types that both have are
// kept. Default types that measure the same kind of time agree, whatever their names.
//
// The result does not depend on which argument is which. The error for unlike types says what the
// user can do, and is worded for the input that has `next`.
absl::StatusOr<SampleTypes> CommonTypes(const SampleTypes& known, const SampleTypes& next);

// Converts the values of `samples`. `to` is a result of CommonTypes() for `from`.
absl::Status ConvertValues(const SampleTypes& from, const SampleTypes& to, ir::Samples& samples);

// The types that a finished sum keeps. Counts that were taken at different rates give way to their
// times. If they have none, that is an error unless the user has asked for these very counts.
absl::StatusOr<SampleTypes> SettleTypes(SampleTypes types, bool chosen_by_user,
                                        Diagnostics& diagnostics);

// The error for values of a type that outgrow 64 bits.
absl::Status SumOverflowError(const SampleTypes::Type& type);

}  // namespace profconv
