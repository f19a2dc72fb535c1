// Compares the runs before a change with the runs after it. All runs are first merged into one
// profile, in which a label says to which batch of runs a sample belongs.

#pragma once
#include <array>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/report/changes.h"
#include "converters/report/judge.h"

namespace profconv {

class Comparison {
 public:
  Comparison(size_t runs_before, size_t runs_after);

  // Readies a run for the merge. Runs are numbered from 0, those before first.
  void MarkRun(size_t run, Profile& profile) const;

  // Takes the merged runs before any frames are filtered. Normalising goes by these totals, or a
  // function that has grown would look unchanged as soon as it is focused on.
  void NoteTotals(const Profile& merged);

  // For the default type. `normalize` first scales each batch to the mean total of the runs before.
  Changes Judge(const Profile& merged, bool normalize, const Gate& gate) const;

  // In these two, each side is the mean of its runs, frames are names alone, and the labels pid,
  // tid and cpu are dropped. `normalize` scales the side after to the totals of the side before.

  // Each sample type as after minus before.
  absl::StatusOr<Profile> Difference(const Profile& merged, bool normalize) const;
  // The default sample type twice, under the names `before` and `after`.
  absl::StatusOr<Profile> SideBySide(const Profile& merged, bool normalize) const;

 private:
  // All types for the side before, then all again for the side after.
  absl::StatusOr<Profile> BothSides(const Profile& merged, bool normalize) const;
  __int128 TotalOf(Side side, int type) const;

  std::array<size_t, 2> runs_;
  std::vector<size_t> batch_of_run_;
  std::vector<Batch> batches_;
  std::vector<std::vector<int64_t>> totals_;  // For each batch and sample type.
  double sample_weight_ = 0;
};

}  // namespace profconv
