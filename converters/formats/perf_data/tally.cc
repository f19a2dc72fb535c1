#include "converters/formats/perf_data/tally.h"

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"

namespace profconv::perf_data {

uint32_t Tally::OriginOf(const Thread& thread, const Event& layout, const Sample& sample,
                         int event) {
  const OriginKey key{thread.serial, builder_.detail().cpus ? sample.cpu : -1, event};
  if (key == last_key_) return last_origin_;
  const auto [known, added] = origin_of_thread_.try_emplace(key);
  if (added) {
    const auto if_present = [&](Field field, int64_t number) {
      return layout.Has(field) ? absl::StrCat(number) : "";
    };
    const std::string comm =
        !thread.comm.empty() || !layout.Has(kTid) ? thread.comm : absl::StrCat(":", sample.tid);
    const LabelSetId labels =
        builder_.InternTextLabels({{kCommLabel, comm},
                                   {kPidLabel, if_present(kTid, sample.pid)},
                                   {kTidLabel, if_present(kTid, sample.tid)},
                                   {kCpuLabel, if_present(kCpu, sample.cpu)}});
    known->second = origin_index_.FindOrInsert(labels, event, origins_.size() + 1) - 1;
    if (known->second == origins_.size()) origins_.push_back({labels, event});
  }
  last_key_ = key;
  return last_origin_ = known->second;
}

void Tally::Add(absl::Span<const SiteId> frames, uint32_t origin, int64_t time, int64_t period) {
  // Large enough that waking a thread costs little, and small enough to stay in the cache.
  constexpr size_t kBatchSamples = 2048;
  const absl::Span<const SiteId> callers = frames.empty() ? frames : frames.subspan(1);
  filling_.samples.push_back({static_cast<StackId>(callers.size()), frames.empty() ? 0 : frames[0],
                              origin, 1, time, period});
  filling_.frames.insert(filling_.frames.end(), callers.begin(), callers.end());
  if (filling_.samples.size() == kBatchSamples) HandOver();
}

void Tally::AwaitSums() {
  if (summing_ != nullptr) summing_->Finish();
  status_.Update(status_of_sums_);
  summed_bytes_ = sums_.Bytes();
}

void Tally::HandOver() {
  AwaitSums();
  std::swap(filling_, handed_over_);
  if (!status_.ok()) {
    filling_ = {};
    return;
  }
  summing_ =
      std::make_shared<Background::Task>([this] { status_of_sums_ = sums_.Add(handed_over_); });
  background_.Start(summing_);
}

absl::Status Tally::Finish() {
  AwaitSums();
  if (status_.ok()) status_ = sums_.Add(filling_);
  sums_.Finish(disordered_);
  return status_;
}

size_t Tally::Bytes() const {
  constexpr size_t kOriginBytes = 128;
  return summed_bytes_ + origin_of_thread_.size() * kOriginBytes;
}

}  // namespace profconv::perf_data
