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

namespace profconv {

// docs/transforms.md describes each. What is empty does nothing.
struct TransformOptions {
  std::string sample_type;
  std::string type_name;
  std::string type_unit;
  bool demangle = false;
  SampleFilter samples;
  FrameFilter frames;
  bool reverse = false;
  // The keys of the labels that become root frames. Unless it is set, the writer decides.
  std::optional<std::vector<std::string>> group_by;
  std::optional<CollapseOptions> collapse;
};

// Its methods may be called from several threads. One that has nothing to do costs nothing.
class Transformer {
 public:
  explicit Transformer(TransformOptions options)
      : options_(std::move(options)),
        group_keys_(options_.group_by.value_or(std::vector<std::string>())) {}

  // What a reader must keep for all three steps, and what a merge must keep for the last.
  Detail needs() const;
  Detail arranging_needs() const;

  // 1. For each input: sample types, demangling, and the filters by label and time.
  absl::Status Select(Profile& profile, Diagnostics& diagnostics) const;
  // 2. For each input: focus, ignore and hide.
  absl::Status Filter(Profile& profile) const { return FilterFrames(options_.frames, profile); }
  // 3. For the sum of the inputs: reversing, grouping and collapsing.
  absl::Status Arrange(Profile& profile, MemoryBudget& memory) const;

  // An error if a label to group by is in none of the profiles that make up a result.
  absl::Status CheckGroups(absl::Span<const Profile* const> profiles) const;

 private:
  TransformOptions options_;
  std::vector<std::string> group_keys_;
};

}  // namespace profconv
