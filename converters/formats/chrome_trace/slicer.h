// Lays the samples of a thread out in time, and joins their frames into slices. It takes about
// three bytes for each sample.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "converters/common/writing/thread_tracks.h"

namespace profconv::chrome_trace {

// Where a sample is drawn, in nanoseconds.
struct Stretch {
  int64_t start, end;
};

// How long samples are drawn. One of the two is 0.
struct Lengths {
  // A weight that is a time is drawn as long as it is, so that viewers show exact totals. A pause
  // that is shorter than the sample is only the jitter of the sampling clock, and is closed.
  int64_t per_weight = 0;
  // Any other sample lasts until the next, or for this long if a pause follows.
  int64_t usual = 0;
};

// A frame is drawn as one slice for as long as samples follow each other closely and all have it.
class Slicer {
 public:
  Slicer(const NameTree& tree, Lengths lengths);

  // Starts on a track, which must outlive the calls below. Those may be made on any thread.
  absl::Status Cut(const ThreadTrack& track);

  Stretch stretch(size_t sample) const;
  // Gives the node and the end of each slice that starts at a sample, callees first. The empty
  // stack, which is node 0, has a slice too.
  void SlicesFrom(size_t sample, std::vector<std::pair<uint32_t, int64_t>>& slices) const;

 private:
  // `now` is where the sample before ends.
  Stretch Place(size_t sample, int64_t now) const;
  uint32_t CallerOf(uint32_t node) const;
  uint32_t SharedDepth(uint32_t a, uint32_t b) const;
  // The first sample from `sample` on that continues fewer than `depth` slices.
  size_t NextShallower(size_t sample, uint32_t depth) const;

  const NameTree& tree_;
  const Lengths lengths_;
  std::vector<uint32_t> depths_;  // Of each node.
  const ThreadTrack* track_ = nullptr;
  std::vector<uint16_t> shared_;        // For each sample, how many slices it continues.
  std::vector<uint16_t> least_shared_;  // In each group of samples.
  std::vector<int64_t> checkpoints_;    // At intervals, where the sample before ends.
};

}  // namespace profconv::chrome_trace
