// Adds profiles up, one at a time, in memory that follows the result.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/model/builder.h"
#include "converters/model/pair_index.h"
#include "converters/model/profile.h"
#include "converters/transforms/merged_metadata.h"
#include "converters/transforms/sample_types.h"

namespace profconv {

// The result is the same bytes for any order of the inputs, and if some were merged beforehand.
// It holds sums, so the order and the times of samples are lost.
class Merger {
 public:
  // What `detail` does not ask for is left out, whether or not an input has it.
  explicit Merger(Detail detail) : detail_(detail) {}

  // After an error the merger is of no further use.
  absl::Status Add(Profile profile);
  // Needs a profile to have been added.
  absl::StatusOr<Profile> Finish() &&;

 private:
  class Importer;

  // Where a binary was loaded, which changes from run to run. As in pprof, that does not keep its
  // frames apart: they are moved to the lowest of its addresses.
  struct Placement {
    uint64_t start = UINT64_MAX;
    bool main = false;
  };

  absl::Status AdoptTypes(Profile& profile);
  void PlaceBinaries(Profile& profile) const;

  Detail detail_;
  ProfileBuilder tables_;  // All but the samples, whose units may yet change.
  std::vector<Placement> placements_;
  SampleTypes types_;
  ir::Samples samples_;
  PairIndex rows_;
  MergedMetadata metadata_;
};

}  // namespace profconv
