// Decides which functions have changed by more than noise. docs/regressions.md states the method.
//
// With several runs a side, each function gets Student's t-test on its self weight. With one run a
// side, the counts of its samples are taken as Poisson counts. Either test is one-sided, and its
// level is kFalseAlarmRate divided by the number of functions judged (Bonferroni's correction).

#pragma once

#include <vector>

#include "absl/types/span.h"
#include "converters/model/changes.h"
#include "converters/model/function_weights.h"
#include "converters/model/profile.h"

namespace profconv {

// The chance that any function at all is called grown when nothing has changed.
inline constexpr double kFalseAlarmRate = 0.05;

// The self weights of one run.
struct RunWeights {
  FunctionTable table;
  double scale = 1;          // A stored weight times this is in the unit of the comparison.
  double sample_weight = 0;  // The stored weight of one sample, or 0 if that is not known.
};

// Each side has at least one run. The caller sets the type's name and unit in the result.
Changes JudgeChanges(absl::Span<const RunWeights> before, absl::Span<const RunWeights> after,
                     const Gate& gate);

// For a profile with the types `before` and `after`, which says nothing about its noise.
Changes ChangesIn(const Profile& comparison);

}  // namespace profconv
