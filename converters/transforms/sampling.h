// What a sample stands for: from counts of samples to times, and back.

#pragma once
#include "absl/status/statusor.h"
#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"

namespace profconv {

// What a time of this measure is called in a merge, such as "cpu". Empty if the measure is no time.
absl::string_view NameOfTime(ir::SampleType::Measure measure);

// Whether --rate can turn counts of such samples into CPU time.
bool CanStandForCpuTime(ir::SampleType::Measure measure);

// Gives a profile that counts samples the default type `cpu`. A sample is 1 / `hertz` seconds,
// unless the profile states its interval. A profile whose default is a time is left as it is.
absl::Status ApplyRate(double hertz, Profile& profile, Diagnostics& diagnostics);

// Appends the time that the default type stands for, where the profile states enough for that:
// counts with an interval, or V8's time less its idle time. Returns whether it did. The default
// stays.
absl::StatusOr<bool> AddSpareTime(Profile& profile);

// The stored weight of one sample in the default type, or 0 if the profile does not tell.
double WeightOfOneSample(const Profile& profile);

}  // namespace profconv
