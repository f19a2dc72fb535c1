// Adds profiles up, one at a time, in memory that follows the result.

#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/model/builder.h"
#include "converters/model/intern/sample_index.h"
#include "converters/model/intern/text_cache.h"
#include "converters/model/profile.h"
#include "converters/transforms/function_matcher.h"
#include "converters/transforms/merged_metadata.h"
#include "converters/transforms/sample_types.h"
#include "converters/transforms/stack_importer.h"

namespace profconv {

// The result has the same bytes for any order of the inputs, and if some were merged beforehand.

class Merger {
 public:
  struct Options {
    // What this does not ask for is left out, even if an input has it. Times are kept only if all
    // inputs have them, and all or none state when their clock began.
    Detail detail;
    bool match_functions = true;    // See FunctionMatcher.
    bool types_are_chosen = false;  // The user has picked the sample type.
  };

  explicit Merger(const Options& options) : options_(options), keeps_times_(options.detail.order) {}

  // After an error the merger is of no further use.
  absl::Status Add(Profile profile);

  // Needs a profile to have been added. `diagnostics` gets what was joined or left out.
  absl::StatusOr<Profile> Finish(Diagnostics& diagnostics) &&;

 private:
  class Importer;

  // Where a binary was loaded, which changes from run to run. As in pprof, frames at the same
  // offset in the binary are one frame, and the binary is placed at the lowest address that any run
  // has.
  struct Placement {
    uint64_t start = UINT64_MAX;
    bool main = false;
  };

  absl::Status AdoptTypes(const SampleTypes& types);
  absl::Status AddSamples(const ir::Samples& samples, absl::Span<const StackId> stacks,
                          absl::FunctionRef<LabelSetId(LabelSetId)> labels_of);
  absl::Status FollowClock(const Profile& profile, ir::Samples& samples);
  void ReportTypes(Diagnostics& diagnostics) const;
  void PlaceBinaries(Profile& profile) const;

  Options options_;
  ProfileBuilder tables_;  // All but the samples, whose units may yet change.
  // From all that a function has, as one text, to its id. Most functions of an input are known, and
  // this finds each with two cache misses, where its strings and its row would take many.
  TextCache functions_{size_t{32} << 20};
  // For each function, the frame that it was last seen in, for the same reason.
  std::vector<std::pair<Location, LocationId>> latest_frames_;
  StackImporter stacks_;
  FunctionMatcher matcher_;
  std::vector<Placement> placements_;
  SampleTypes types_;
  std::set<std::string> default_names_, other_names_;  // Of the inputs' sample types.
  ir::Samples filtered_out_;  // One row, so that it is converted as the samples are.
  ir::Samples samples_;
  SampleIndex rows_;
  MergedMetadata metadata_;
  size_t inputs_ = 0;
  bool keeps_times_;
  bool dropped_times_ = false;
  bool on_unix_clock_ = false;
};

// Warns if the sum of several profiles has added up percentages.
void WarnOfAddedShares(const Profile& sum, Diagnostics& diagnostics);

}  // namespace profconv
