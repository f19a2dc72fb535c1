// Time off the CPU: from the sample that a thread gives when it leaves a CPU until it is back.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/perf_data/event.h"
#include "converters/formats/perf_data/sites.h"

namespace profconv::perf_data {

// A sample that cannot be added to the tally yet.
struct HeldSample {
  std::vector<SiteId> frames;
  std::optional<uint64_t> cookie;  // Set if its user frames are still to come.
  uint32_t origin = 0;
  int64_t time = 0;
  int64_t period = 0;
};

class Waits {
 public:
  void Begin(int32_t tid, HeldSample sample);
  // The thread's wait, if it was in one, with its length as the period.
  std::optional<HeldSample> End(int32_t tid, int64_t time);
  void Forget(int32_t tid) { End(tid, -1); }
  // The threads that are waiting, in order.
  std::vector<int32_t> Threads() const;

  bool empty() const { return begun_ == 0; }
  // Whether the recording tells when threads come back. Without --switch-events, that of one
  // process tells it only where one of its threads follows another.
  bool are_complete() const { return ended_ > 0 && endless_ * 20 <= begun_; }
  size_t Bytes() const { return bytes_; }

 private:
  absl::flat_hash_map<int32_t, HeldSample> open_;
  int64_t begun_ = 0, ended_ = 0, endless_ = 0;
  size_t bytes_ = 0;
};

// The thread that gets the CPU, by the fields of sched:sched_switch. -1 if they are not those.
int32_t NextThreadOf(const Event& event, const Sample& sample, bool swapped);

}  // namespace profconv::perf_data
