// Transforms that leave out samples or frames. The result may have no samples.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/model/profile.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace profconv {

// A regular expression, or null for none.
using Pattern = std::shared_ptr<const re2::RE2>;

// One pattern that matches where any of `texts` does, or null if all are empty. `name` is what the
// usage error calls the setting.
absl::StatusOr<Pattern> CompilePattern(absl::string_view name,
                                       const std::vector<std::string>& texts);

// As in pprof, a frame matches if part of its function's name, source file or binary does.
struct FrameFilter {
  bool empty() const { return !focus && !ignore && !hide; }

  Pattern focus;   // Keeps only the samples with a matching frame.
  Pattern ignore;  // Drops the samples with a matching frame.
  Pattern hide;    // Then drops matching frames, and the samples that have no frame left.
};

absl::Status FilterFrames(const FrameFilter& filter, Profile& profile);

struct LabelCondition {
  std::string key;
  Pattern value;  // Must match the whole value.
  bool wanted = true;
};

struct TimeBound {
  int64_t nanoseconds = 0;
  bool relative = false;  // Counted from the first sample, not on the source's clock.
};

struct SampleFilter {
  bool has_times() const { return start.has_value() || end.has_value(); }
  bool empty() const { return labels.empty() && !has_times(); }

  std::vector<LabelCondition> labels;  // All must hold.
  std::optional<TimeBound> start;
  std::optional<TimeBound> end;  // The first moment that is left out.
};

absl::Status FilterSamples(const SampleFilter& filter, Profile& profile);

}  // namespace profconv
