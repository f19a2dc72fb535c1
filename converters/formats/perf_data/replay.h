// Follows the kernel's records in order of time, and makes a profile of the samples among them.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/perf_data/call_chain.h"
#include "converters/formats/perf_data/tally.h"
#include "converters/formats/perf_data/waits.h"
#include "converters/plugin/reader.h"

namespace profconv::perf_data {

class Replay {
 public:
  Replay(const Header& header, const ReadContext& context);

  // `event` is the index of the record's event, or -1 if its id is that of none.
  void Apply(const Record& record, int event);
  // The first limit that was passed.
  const absl::Status& status() const { return status_; }

  absl::StatusOr<Profile> Finish() &&;

 private:
  struct Weight {
    uint32_t origin;
    int64_t time;
    int64_t period;
  };

  struct Counts {
    int64_t samples = 0;
    int64_t malformed = 0;
    int64_t without_event = 0;
    int64_t lost_records = 0;
    int64_t lost_samples = 0;
    int64_t throttles = 0;
    int64_t lost_roots = 0;
    int64_t at_limit = 0;
    int64_t never_completed = 0;
  };

  void ApplySample(const Record& record, int event);
  void WeighCounters(const Thread& thread, const Event& layout, const Sample& sample);
  void Weigh(const Thread& thread, const Event& layout, const Sample& sample, int event,
             uint64_t period);
  void ApplyDeferredChain(const Record& record, const Event& layout);
  void Add(int32_t tid, HeldSample sample);
  void FollowSwitch(const Thread& thread, int event, const Sample& sample);
  void EndWait(int32_t tid, uint64_t time);
  // The indexes of the events that get sample types, in their order. One past the header's is
  // offcpu-time.
  std::vector<int> ChooseEvents();
  void Complete(std::vector<HeldSample>& samples, std::optional<uint64_t> cookie);

  void ReportLosses();
  void ReportCutStacks() const;

  const Header& header_;
  const ReadContext& context_;
  ProfileBuilder builder_;
  Processes processes_;
  Namers namers_;
  Sites sites_;
  CallChain chain_;
  Tally tally_;
  std::vector<Weight> weights_;  // Of the current sample: one for each counter of its group.
  absl::flat_hash_map<std::pair<uint64_t, int32_t>, uint64_t> counters_;  // By id and tid.
  absl::flat_hash_map<int32_t, std::vector<HeldSample>> waiting_;  // For their user frames, by tid.
  size_t waiting_bytes_ = 0;
  Waits waits_;
  int switch_event_ = -1;  // The one whose samples begin waits.
  bool has_switch_records_ = false;
  int64_t earliest_ = INT64_MAX;
  int64_t latest_ = 0;
  Counts counts_;
  MemoryCharge charge_;
  size_t charged_ = 0;
  absl::Status status_;
};

}  // namespace profconv::perf_data
