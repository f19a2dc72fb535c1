// How the self weight of each function has changed between two sets of runs, and whether that is
// more than noise. transforms/judge.h makes it; tables and flame graphs show it.

#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace profconv {

// What counts as a regression. Both are percentages.
struct Gate {
  // A function fails if it has grown by more than this share of its own weight before.
  std::optional<double> fail_above;
  // Only a function that has this share of the total, before or after, is judged.
  double min_share = 1;
};

enum class Verdict {
  kRegression,  // Grown by more than its noise, and by more than Gate::fail_above.
  kGrown,       // By more than its noise.
  kShrunk,      // By more than its noise.
  kUnclear,     // The change is within the noise, or the noise is not known.
  kTooSmall,    // Below Gate::min_share, and so not judged.
};

// Weights are the means of the runs, in Changes::unit.
struct Change {
  double difference() const { return after - before; }

  std::string name;
  double before = 0;
  double after = 0;
  std::optional<double> noise;  // The largest difference that chance explains, if that is known.
  Verdict verdict = Verdict::kTooSmall;
};

struct Changes {
  enum class NoiseFrom { kRuns, kSampleCounts, kNothing };

  std::string type_name;
  std::string unit;
  size_t runs_before = 1;
  size_t runs_after = 1;
  NoiseFrom noise_from = NoiseFrom::kNothing;
  Gate gate;

  // In the order of the verdicts, and for each verdict by the magnitude of the difference.
  std::vector<Change> functions;
  Change total;
  Change not_shown;  // It is no function, and is never judged.
};

}  // namespace profconv
