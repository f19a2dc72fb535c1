// How each function has changed between two sets of runs, and whether that is more than noise.
// report/judge.h makes it; tables and flame graphs show it.

#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"

namespace profconv {

// Stands for the samples that have an empty stack, such as tracepoints recorded without -g.
inline constexpr const char* kNoFrames = "[no frames]";

// What counts as a regression. Both are percentages.
struct Gate {
  // A weight fails if it has grown by more than this share of what it was before.
  std::optional<double> fail_above;
  // Only a weight that has this share of the whole, before or after, is judged.
  double min_share = 1;
};

enum class Verdict {
  kRegression,  // Grown by more than its noise, and by more than Gate::fail_above.
  kGrown,       // By more than its noise.
  kShrunk,      // By more than its noise.
  kMoved,       // The weight has only passed from one function to another.
  kUnclear,     // The change is within the noise, or the noise is not known.
  kTooSmall,    // Below Gate::min_share, and so not judged.
};

// One weight on both sides. Amounts are means of the runs, in Changes::unit.
struct Change {
  double difference() const { return after - before; }
  double growth() const { return difference() - moved; }

  double before = 0;
  double after = 0;
  double moved = 0;  // The part of the difference that came from other functions, or went to them.
  std::optional<double> noise;  // The largest growth that chance explains, if that is known.
  Verdict verdict = Verdict::kTooSmall;
};

struct FunctionChange {
  bool fails() const {
    return self.verdict == Verdict::kRegression || total.verdict == Verdict::kRegression;
  }

  std::string name;
  Change self;
  Change total;  // With its callees.
  // Only its total has changed, and most of that change is in callees that are findings themselves.
  bool only_passes_on = false;
};

struct Changes {
  enum class NoiseFrom { kRuns, kSampleCounts, kNothing };

  bool failed() const {
    return whole.verdict == Verdict::kRegression ||
           absl::c_any_of(functions, std::mem_fn(&FunctionChange::fails));
  }

  std::string type_name;
  std::string unit;
  size_t runs_before = 1;
  size_t runs_after = 1;
  NoiseFrom noise_from = NoiseFrom::kNothing;
  Gate gate;
  Change whole;
  std::vector<FunctionChange> functions;  // In the order of their names.
  Change not_shown;  // It is no function, and is judged only as a part of the whole.

  // The deepest regression that explains at least half of the largest one, as an index into
  // `functions`, and its callers on the path where it grew most, from the root.
  std::optional<size_t> culprit;
  std::vector<std::string> callers_of_culprit;
};

}  // namespace profconv
