// A profile as one timeline for each thread, for the viewers that draw timelines.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "converters/model/name_tree.h"
#include "converters/model/profile.h"

namespace profconv {

class ThreadTrack {
 public:
  struct Entry {
    uint32_t node = 0;  // Of a NameTree.
    int64_t weight = 0;
    int64_t time = 0;  // In nanoseconds since the profile's first sample, or 0 if it has no times.
  };

  std::string comm;
  // As JSON: a number if possible, else a string. Missing ids are made up.
  std::string pid, tid;

  size_t size() const { return samples_.size() + sums_.size(); }
  // Inline, so that a caller does not pay for the fields that it leaves unused.
  [[gnu::always_inline]] Entry operator[](size_t index) const {
    if (samples_.empty()) return sums_[index];
    const SampleId sample = samples_[index];
    int64_t time = 0;
    if (profile_->has_times() && __builtin_sub_overflow(profile_->time_of(sample), start_, &time))
      time = INT64_MAX;
    return {tree_->node_of(profile_->stack_of(sample)), profile_->value(sample, type_), time};
  }

 private:
  friend std::vector<ThreadTrack> TracksOfThreads(const Profile& profile, const NameTree& tree);

  const Profile* profile_ = nullptr;
  const NameTree* tree_ = nullptr;
  int type_ = 0;
  int64_t start_ = 0;
  // One of these is empty.
  std::vector<SampleId> samples_;
  std::vector<Entry> sums_;
};

// Where the profile has no order, equal stacks are summed and sorted, as in a flame graph.
// Both arguments must outlive the result.
std::vector<ThreadTrack> TracksOfThreads(const Profile& profile, const NameTree& tree);

// The time that those of the entries count from.
int64_t StartOfTracks(const Profile& profile);

// The median distance between two samples of a thread, in nanoseconds, but at most 100 ms. Samples
// that are further apart than that are single events.
int64_t UsualDistance(const std::vector<ThreadTrack>& tracks);

// The place of each node in a walk over the tree that takes callees in the order of their names.
std::vector<uint32_t> PlacesInFlameGraph(const NameTree& tree);

// How long a stored 1 of the default type is. Known for a unit of time, and for a count of samples
// that were taken at a known interval.
std::optional<int64_t> NanosecondsPerValue(const Profile& profile);

}  // namespace profconv
