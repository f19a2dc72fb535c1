#include "converters/formats/perf_data/stack_sums.h"

#include <algorithm>
#include <tuple>

#include "converters/base/limits.h"
#include "converters/base/pages.h"
#include "converters/base/prefetch.h"
#include "converters/base/status.h"

namespace profconv::perf_data {

StackSums::StackSums(bool ordered) : ordered_(ordered) {
  stacks_.add_parent(0);
  stacks_.add_location(0);
}

StackId StackSums::StackOf(absl::Span<const SiteId> frames) {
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

absl::Status StackSums::Add(SampleBatch& batch) {
  if (std::max<size_t>(stacks_.parent_size(), rows_.size()) > kMaxColumnEntries)
    return InputError("the recording has more samples or stacks than a table can hold");
  const SiteId* frames = batch.frames.data();
  for (Row& sample : batch.samples) {
    const size_t depth = sample.callers;
    sample.callers = StackOf({frames, depth});
    frames += depth;
  }
  if (ordered_) {
    MakeRoom(rows_, batch.samples.size());
    rows_.insert(rows_.end(), batch.samples.begin(), batch.samples.end());
  } else {
    RETURN_IF_ERROR(Sum(batch.samples));
  }
  batch.samples.clear();
  batch.frames.clear();
  return absl::OkStatus();
}

absl::Status StackSums::Sum(const std::vector<Row>& samples) {
  constexpr size_t kOverlapped = 32;
  uint32_t found[kOverlapped];  // First each sample's tip, then its row.
  bool overflow = false;
  for (size_t start = 0; start < samples.size(); start += kOverlapped) {
    const absl::Span<const Row> some = absl::MakeSpan(samples).subspan(start, kOverlapped);
    for (size_t i = 0; i < some.size(); ++i) {
      found[i] = tips_.FindOrInsert(some[i].leaf, some[i].origin, tip_count_ + 1);
      tip_count_ = std::max(tip_count_, found[i]);
      row_index_.Prefetch(some[i].callers, found[i]);
    }
    for (size_t i = 0; i < some.size(); ++i) {
      const Row& sample = some[i];
      found[i] = row_index_.FindOrInsert(sample.callers, found[i], rows_.size() + 1) - 1;
      if (found[i] == rows_.size())
        rows_.push_back({sample.callers, sample.leaf, sample.origin, 0, sample.time, 0});
      PrefetchMemory(&rows_[found[i]]);
    }
    for (size_t i = 0; i < some.size(); ++i) {
      Row& row = rows_[found[i]];
      overflow |= ++row.count == 0;
      overflow |= __builtin_add_overflow(row.period, some[i].period, &row.period);
    }
  }
  return overflow
             ? InputError(
                   "the sum of the periods does not fit in 64 bits, or a stack has 2^32 samples")
             : absl::OkStatus();
}

void StackSums::Finish(bool sort) {
  stack_index_ = {};
  tips_ = {};
  row_index_ = {};
  if (!sort || !ordered_) return;
  // A stable sort would take half as much memory again.
  const auto key = [](const Row& row) {
    return std::tie(row.time, row.origin, row.callers, row.leaf, row.period);
  };
  std::sort(rows_.begin(), rows_.end(),
            [&](const Row& a, const Row& b) { return key(a) < key(b); });
}

size_t StackSums::Bytes() const {
  constexpr size_t kStackBytes = 24;
  return stacks_.parent_size() * kStackBytes + rows_.size() * 2 * sizeof(Row);
}

}  // namespace profconv::perf_data
