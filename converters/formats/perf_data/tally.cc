#include "converters/formats/perf_data/tally.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace profconv::perf_data {

Tally::Tally(ProfileBuilder& builder) : builder_(builder) {
  stacks_.add_parent(0);
  stacks_.add_location(0);
}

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

StackId Tally::StackOf(absl::Span<const SiteId> frames) {
  // Samples in a row mostly share their outer frames, which then need no look-up.
  const size_t depth = frames.size();
  const size_t most = std::min(depth, last_path_.size());
  size_t level = 0;
  while (level < most && last_path_[level].first == frames[depth - 1 - level]) ++level;
  StackId stack = level > 0 ? last_path_[level - 1].second : 0;
  last_path_.resize(depth);
  for (; level < depth; ++level) {
    const SiteId site = frames[depth - 1 - level];
    stack = stack_index_.Intern(stack, site, stacks_);
    last_path_[level] = {site, stack};
  }
  return stack;
}

bool Tally::Add(StackId stack, uint32_t origin, int64_t time, int64_t period) {
  const size_t index = builder_.detail().order
                           ? rows_.size()
                           : row_index_.FindOrInsert(stack, origin, rows_.size() + 1) - 1;
  if (index == rows_.size()) rows_.push_back({stack, origin, time, 0, 0});
  Row& row = rows_[index];
  ++row.count;
  return !__builtin_add_overflow(row.period, period, &row.period);
}

void Tally::Finish() {
  stack_index_ = {};
  row_index_ = {};
  if (!disordered_ || !builder_.detail().order) return;
  std::stable_sort(rows_.begin(), rows_.end(),
                   [](const Row& a, const Row& b) { return a.time < b.time; });
}

size_t Tally::Bytes() const {
  constexpr size_t kStackBytes = 24;
  constexpr size_t kOriginBytes = 128;
  return stacks_.parent_size() * kStackBytes + rows_.size() * 2 * sizeof(Row) +
         origin_of_thread_.size() * kOriginBytes;
}

}  // namespace profconv::perf_data
