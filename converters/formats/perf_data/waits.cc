#include "converters/formats/perf_data/waits.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace profconv::perf_data {
namespace {

size_t BytesOfHeld(const HeldSample& sample) {
  return 2 * sizeof sample + sample.frames.size() * sizeof(SiteId);
}

}  // namespace

void Waits::Begin(int32_t tid, HeldSample sample) {
  if (tid <= 0) return;  // An idle CPU, or a thread that has exited.
  ++begun_;
  endless_ += open_.contains(tid) ? 1 : 0;
  Forget(tid);
  bytes_ += BytesOfHeld(sample);
  open_[tid] = std::move(sample);
}

std::optional<HeldSample> Waits::End(int32_t tid, int64_t time) {
  auto entry = open_.extract(tid);
  if (entry.empty()) return std::nullopt;
  HeldSample& sample = entry.mapped();
  bytes_ -= BytesOfHeld(sample);
  if (time <= sample.time) return std::nullopt;
  ++ended_;
  sample.period = time - sample.time;
  return std::move(sample);
}

std::vector<int32_t> Waits::Threads() const {
  std::vector<int32_t> tids;
  for (const auto& entry : open_) tids.push_back(entry.first);
  std::sort(tids.begin(), tids.end());
  return tids;
}

int32_t NextThreadOf(const Event& event, const Sample& sample, bool swapped) {
  // Of a 64-bit kernel: 8 common bytes, then prev_comm[16], prev_pid, prev_prio, prev_state,
  // next_comm[16].
  Cursor fields(sample.raw, swapped);
  fields.Bytes(24);
  const auto previous = static_cast<int32_t>(fields.U32());
  fields.Bytes(28);
  const auto next = static_cast<int32_t>(fields.U32());
  return event.type == 2 && fields.ok() && (previous == sample.tid || sample.tid == -1) ? next : -1;
}

}  // namespace profconv::perf_data
