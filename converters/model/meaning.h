// What the values of a profile mean, where that follows from names. Other code goes by the measure,
// the role and the interval of a sample type, and not by what the type is called.

#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/model/profile.h"

namespace profconv {

inline constexpr absl::string_view kSamplesType = "samples";
inline constexpr absl::string_view kCpuType = "cpu";

// Fills in what a reader has not stated, and what pprof and older .pcir files have no field for.
// It also takes the sentences of Caveats() out of the comments and the header, and sets what they
// say.
void InferMeaning(Profile& profile);

bool MeasuresTime(const ir::SampleType& type);

// What whoever is given the result must know to trust it, as sentences that are safe to print.
// They cover one sample type, or all of them.
std::vector<std::string> Caveats(const Profile& profile, int type);
std::vector<std::string> Caveats(const Profile& profile);
// The same as lines of a text format's header, each after `prefix`.
std::string CaveatLines(const Profile& profile, absl::string_view prefix);

}  // namespace profconv
