// Compares the runs before a change with the runs after it. They may come from different builds.

#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/model/changes.h"
#include "converters/model/profile.h"
#include "converters/transforms/sampling.h"

namespace profconv {

// One recording. All runs of a comparison have the same sample types.
struct DiffRun {
  // Notes the totals and the weight of a sample. Filters may then be applied to `profile`.
  DiffRun(Profile whole, const Sampling& sampling);

  Profile profile;
  // For each sample type. Normalising goes by these, not by the totals that a filter leaves, or a
  // function that has grown would look unchanged as soon as it is focused on.
  std::vector<int64_t> totals;
  double sample_weight = 0;  // As the default type stores it. 0 if it is not known.
};

// Each side is the mean of its runs. Frames are matched by name alone, and the labels pid, tid and
// cpu are dropped.
class Comparison {
 public:
  // `normalize` scales `after` so that it has the totals of `before`, as pprof does.
  static absl::StatusOr<Comparison> Of(absl::Span<const DiffRun> before,
                                       absl::Span<const DiffRun> after, bool normalize);

  // Each sample type as after minus before.
  absl::StatusOr<Profile> Difference() &&;
  // The default sample type twice, under the names `before` and `after`.
  absl::StatusOr<Profile> SideBySide() &&;

 private:
  explicit Comparison(Profile both) : both_(std::move(both)) {}

  Profile both_;  // All types for `before`, then all again for `after`.
};

// The change of each function's self weight, in the default type. `normalize` first scales each run
// to the mean total of `before`.
Changes CompareFunctions(absl::Span<const DiffRun> before, absl::Span<const DiffRun> after,
                         bool normalize, const Gate& gate);

}  // namespace profconv
