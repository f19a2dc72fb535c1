// What a profile holds besides its functions: labels, binaries, threads and time.

#pragma once
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "converters/model/profile.h"

namespace profconv {

// Weights are of the default type, and each list has the heaviest first.
struct Overview {
  static constexpr size_t kSlices = 40;

  struct Share {
    std::string name;
    int64_t weight = 0;
  };
  struct Activity {
    std::string name;
    int64_t weight = 0;
    std::vector<int64_t>
        slices;  // Its weight in each equal part of the time range, if there is one.
  };

  static Overview Of(const Profile& profile);

  std::map<std::string, std::vector<Share>> labels;       // The values of each key.
  std::vector<Share> binaries;                            // By self weight.
  std::optional<std::pair<int64_t, int64_t>> time_range;  // Of the first and the last sample.
  size_t thread_count = 0;
  std::vector<Activity> busiest_threads;
};

}  // namespace profconv
