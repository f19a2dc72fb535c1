// The last step: names each site, and turns the tally into a profile.

#pragma once

#include <deque>
#include <vector>

#include "converters/formats/perf_data/tally.h"
#include "converters/plugin/reader.h"

namespace profconv::perf_data {

struct Recording {
  const std::vector<Event>& events;
  std::vector<int>
      chosen;  // The events that get sample types if they have samples, in their order.
  const std::deque<Image>& images;
  const std::vector<Site>& sites;
  const Tally& tally;
  Namers& namers;
};

// `builder` is the one that has the tally's labels.
absl::StatusOr<Profile> Assemble(const Recording& recording, ProfileBuilder builder,
                                 const ReadContext& context);

}  // namespace profconv::perf_data
