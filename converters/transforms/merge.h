// Adds profiles up, one at a time, in memory that follows the result.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/base/text_cache.h"
#include "converters/model/builder.h"
#include "converters/model/profile.h"
#include "converters/model/sample_index.h"
#include "converters/transforms/merged_metadata.h"
#include "converters/transforms/sample_types.h"

namespace profconv {

// The result has the same bytes for any order of the inputs, and if some were merged beforehand.
// The result holds sums, so the order and the times of samples are lost.
class Merger {
 public:
  // Details that `detail` does not ask for are left out, even if an input has them.
  explicit Merger(Detail detail) : detail_(detail) {}

  // After an error the merger is of no further use.
  absl::Status Add(Profile profile);
  // Needs a profile to have been added.
  absl::StatusOr<Profile> Finish() &&;

 private:
  class Importer;

  // Where a binary was loaded, which changes from run to run. As in pprof, frames at the same
  // offset in the binary are one frame, and the binary is placed at the lowest address that any run
  // has.
  struct Placement {
    uint64_t start = UINT64_MAX;
    bool main = false;
  };

  absl::Status AdoptTypes(Profile& profile);
  void PlaceBinaries(Profile& profile) const;

  Detail detail_;
  ProfileBuilder tables_;  // All but the samples, whose units may yet change.
  // From all that a function has, as one text, to its id. Most functions of an input are known, and
  // this finds each with two cache misses, where its strings and its row would take many.
  TextCache functions_{size_t{32} << 20};
  std::vector<Placement> placements_;
  SampleTypes types_;
  ir::Samples samples_;
  SampleIndex rows_;
  MergedMetadata metadata_;
};

}  // namespace profconv
