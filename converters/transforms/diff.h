// Compares two profiles, which may come from different builds.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/model/profile.h"

namespace profconv {

struct DiffSide {
  // Notes the totals. Filters may then be applied to `profile`.
  explicit DiffSide(Profile whole);

  Profile profile;
  // For each sample type. They are what is normalised by: with the totals that a filter leaves, a
  // function that has grown would look unchanged as soon as it is focused on.
  std::vector<int64_t> totals;
};

// Frames are matched by name alone, and the labels pid, tid and cpu are dropped.
class Comparison {
 public:
  // `normalize` scales `after` so that it has the totals of `before`, as pprof does.
  static absl::StatusOr<Comparison> Of(DiffSide before, DiffSide after, bool normalize);

  // The sample types that the sides have in common, each as after minus before.
  absl::StatusOr<Profile> Difference() &&;
  // The default sample type twice, under the names `before` and `after`.
  absl::StatusOr<Profile> SideBySide() &&;

 private:
  explicit Comparison(Profile both) : both_(std::move(both)) {}

  Profile both_;  // All types for `before`, then all again for `after`.
};

}  // namespace profconv
