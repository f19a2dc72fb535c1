// How a profile was sampled, and the checks that keep unlike weights from being added in silence.

#pragma once

#include <optional>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "converters/base/diagnostics.h"
#include "converters/model/profile.h"

namespace profconv {

// What one sample stands for. It is taken before --sample-type drops the types that tell.
struct Sampling {
  // `event` is the index of the sample type whose weight for each sample is wanted.
  static Sampling Of(const Profile& profile, int event);

  std::string event;
  std::string unit;   // The finest of its kind, such as "ns".
  double period = 0;  // The mean weight of a sample, in `unit`. 0 if that is not known.
  bool is_fixed =
      false;  // Every sample has about that weight, as with a clock or `perf record -c`.
  bool has_no_periods = false;  // Each sample counts as one event, as in perf text without periods.
};

// If the stacks of a type of counts are all multiples of one large number, that number, or else 0.
// Such "counts" are sums of a fixed period: folded stacks from perf's cpu-clock are nanoseconds.
int64_t PeriodHiddenInCounts(const Profile& profile, int type);

// Gives a profile that counts samples, and has no time, the default type `cpu`: each sample is
// 1 / `hertz` seconds. A profile that has a time is left as it is.
absl::Status AddCpuTime(double hertz, Profile& profile, Diagnostics& diagnostics);

// Collects what the inputs of a merge or a diff measure, and reports how they differ.
class LikenessCheck {
 public:
  void Add(absl::string_view input_name, const Profile& profile, const Sampling& sampling);

  // `results` have the inputs' common types: they are all runs of a diff. A count of
  // samples beside the default type is removed from them if it mixes different rates.
  void Finish(absl::Span<Profile* const> results, Diagnostics& diagnostics) const;
  // The same for the sum of several inputs, which also gets a warning if it adds up percentages.
  void FinishSum(Profile& sum, Diagnostics& diagnostics) const;

 private:
  struct Witness {
    std::string input_name;
    Sampling sampling;
  };

  bool RatesDiffer() const;
  void ReportTypes(const Profile& result, Diagnostics& diagnostics) const;

  std::set<std::string> default_names_;
  std::set<std::string> other_names_;
  std::optional<Witness> shortest_;  // The input with the shortest period.
  std::optional<Witness> longest_;
  std::string without_periods_;  // The name of an input that has none.
};

}  // namespace profconv
