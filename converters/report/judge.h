// Decides what has changed by more than noise: the whole, and each function alone and with its
// callees. docs/regressions.md states the method.

#pragma once
#include <vector>

#include "absl/types/span.h"
#include "converters/model/profile.h"
#include "converters/report/changes.h"
#include "converters/report/noise.h"

namespace profconv {

// Some runs of one side, added up.
struct Batch {
  Side side = kBefore;
  size_t runs = 1;
  int type = 0;      // The sample type that has its weights.
  double scale = 1;  // A stored weight times this is in the unit of the comparison.
  std::vector<SampleId> samples;
};

// Each side has at least one batch. `sample_weight` is what one sample weighs in the unit of the
// comparison, or 0 if that is not known.
Changes JudgeChanges(const Profile& profile, absl::Span<const Batch> batches, double sample_weight,
                     const Gate& gate);

// For a profile that is a comparison, which says nothing about its noise.
Changes ChangesIn(const Profile& comparison);

}  // namespace profconv
