// The transforms that a user asks for, checked once and applied in a fixed order.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/base/diagnostics.h"
#include "converters/model/detail.h"
#include "converters/model/profile.h"
#include "converters/transforms/collapse.h"
#include "converters/transforms/filter.h"

namespace profconv {

// Each is the flag of its name, in docs/transforms.md. What is empty does nothing.
struct TransformOptions {
  std::string sample_type;
  std::string type_name;
  std::string type_unit;
  bool demangle = false;
  std::vector<std::string> focus_labels;  // "KEY=REGEX"
  std::vector<std::string> ignore_labels;
  std::string time;  // "START,END"
  std::string focus;
  std::string ignore;
  std::string hide;
  bool reverse = false;
  std::vector<std::string> group_by;  // Keys of labels, or "none".
  std::optional<CollapseOptions> collapse;
};

// Its methods may be called from several threads. One that has nothing to do costs nothing.
class Transformer {
 public:
  // Every error is a usage error.
  static absl::StatusOr<Transformer> Make(const TransformOptions& options);

  // What a reader must keep for all three steps, and what a merge must keep for the last.
  Detail needs() const;
  Detail arranging_needs() const;

  // 1. For each input: sample types, demangling, and the filters by label and time.
  absl::Status Select(Profile& profile, Diagnostics& diagnostics) const;
  // 2. For each input: focus, ignore and hide.
  absl::Status Filter(Profile& profile) const { return FilterFrames(frames_, profile); }
  // 3. For the sum of the inputs: reversing, grouping and collapsing.
  absl::Status Arrange(Profile& profile) const;

  // An error if a label to group by is in none of the profiles that make up a result.
  absl::Status CheckGroups(absl::Span<const Profile* const> profiles) const;

  // Whether a writer may make comm the root frame, as it does unless roots have been chosen.
  bool leaves_roots_to_writer() const { return options_.group_by.empty(); }

 private:
  explicit Transformer(TransformOptions options) : options_(std::move(options)) {}

  TransformOptions options_;
  SampleFilter samples_;
  FrameFilter frames_;
  std::vector<std::string> group_keys_;
};

}  // namespace profconv
