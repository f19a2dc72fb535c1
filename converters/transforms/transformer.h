// The transforms that a user asks for, applied in a fixed order.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/base/diagnostics.h"
#include "converters/base/memory_budget.h"
#include "converters/model/detail.h"
#include "converters/model/profile.h"
#include "converters/transforms/collapse.h"
#include "converters/transforms/filter.h"
#include "converters/transforms/labels.h"
#include "converters/transforms/sampling.h"

namespace profconv {

// docs/transforms.md describes each field. A field that is empty or zero does nothing.
struct TransformOptions {
  std::string sample_type;
  std::string type_name;
  std::string type_unit;
  bool demangle = false;
  SampleFilter samples;
  FrameFilter frames;
  bool reverse = false;
  // The keys of the labels that become root frames. Unless this is set, the writer decides.
  std::optional<std::vector<std::string>> group_by;
  std::optional<CollapseOptions> collapse;
  double rate = 0;  // Samples a second, from kLowestRate to kHighestRate.
  std::vector<NewLabel> labels;
  bool short_names = false;
  bool lines = false;
};

inline constexpr double kLowestRate = 1e-3;
inline constexpr double kHighestRate = 1e9;

// What the result is for. This decides the steps that no option asks for.
struct Purpose {
  Detail detail;
  bool default_type_only = false;  // Nothing is made of the other sample types.
  bool keeps_drop_frames = false;  // Otherwise a profile's drop_frames is applied.
  bool wants_host_label = false;   // Even if no option names that label.
  bool shows_self = false;         // Self weights are shown, from a report's Self column if any.
};

// Its methods may be called from several threads. A step that has nothing to do costs nothing.
class Transformer {
 public:
  Transformer(TransformOptions options, const Purpose& purpose);

  // Whether the steps use no sample type but the default one, or the one that the options name.
  bool uses_one_type() const;
  // What a reader must keep for all three steps, and what a merge must keep for the last step.
  Detail needs() const;
  Detail arranging_needs() const;

  // 1. For each input: sample types, labels, demangling, and the filters by label and time.
  absl::StatusOr<Sampling> Select(const InputPlace& place, Profile& profile,
                                  Diagnostics& diagnostics) const;
  // 2. For each input: focus, ignore and hide.
  absl::Status Filter(Profile& profile) const { return FilterFrames(options_.frames, profile); }
  // 3. For the sum of the inputs: short names, lines, reversing, grouping and collapsing.
  absl::Status Arrange(Profile& profile, MemoryBudget& memory) const;

  // An error if a label to group by is in none of the profiles that make up a result.
  absl::Status CheckGroups(absl::Span<const Profile* const> profiles) const;

 private:
  absl::StatusOr<Sampling> SelectTypes(Profile& profile, Diagnostics& diagnostics) const;

  TransformOptions options_;
  Purpose purpose_;
  std::vector<std::string> group_keys_;
};

}  // namespace profconv
