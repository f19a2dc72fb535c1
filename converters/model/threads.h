// The threads of a profile. The IR stores them as the labels comm, pid and tid, which is how
// filters and pprof see them.

#pragma once

#include <string>
#include <vector>

#include "converters/model/profile.h"

namespace profconv {

struct Thread {
  // "nginx (4711/4712)", as far as it is known. Empty if nothing is.
  std::string Name() const;

  std::string comm, pid, tid;  // Any may be empty.
  std::vector<SampleId> samples;
};

// All samples, sorted by time if they have times.
std::vector<SampleId> SamplesInTimeOrder(const Profile& profile);

// In the order of their first samples. Each has its samples that have weight in the default type,
// in time order. A thread that renames itself, or calls exec, stays one thread and has its last
// name. Samples with no ids are grouped by comm.
std::vector<Thread> ThreadsOf(const Profile& profile);

}  // namespace profconv
