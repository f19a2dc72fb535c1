// Numbers the locations of a pprof or OTLP file that is being written.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/base/prefetch.h"
#include "converters/model/profile.h"

namespace profconv {

// Such a location is a run of the profile's frames: those marked as joined, and their host. The
// runs that samples use are numbered in the order of their innermost frames, which for a file from
// Go gives the ids that it had.
class LocationIds {
 public:
  // A frame is joined if it has one of the marks `joining`. `profile` must outlive this object.
  LocationIds(const Profile& profile, uint32_t joining);
  LocationIds(const LocationIds&) = delete;
  LocationIds& operator=(const LocationIds&) = delete;

  // For the run that ends a stack: its id, and the stack that is left without it.
  uint32_t id(StackId stack) const { return id_of_run_[runs_[stack]]; }
  StackId rest(StackId stack) const { return rests_[stack]; }
  void Prefetch(StackId stack) const {
    PrefetchMemory(runs_ + stack);
    PrefetchMemory(rests_ + stack);
  }

  // For each id from 1 on, a stack that ends in its run.
  const std::vector<StackId>& examples() const { return examples_; }

 private:
  // Returns how many runs there are.
  uint32_t JoinFrames(const Profile& profile, uint32_t joining);

  // For each stack. A run is named by its one frame, or else by a number past all frames. So if no
  // frame is joined, these are the profile's own columns.
  const uint32_t* runs_;
  const StackId* rests_;
  std::vector<uint32_t> joined_runs_;
  std::vector<StackId> joined_rests_;

  std::vector<uint32_t> id_of_run_;
  std::vector<StackId> examples_;
};

}  // namespace profconv
