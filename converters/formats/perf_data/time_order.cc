#include "converters/formats/perf_data/time_order.h"

#include <algorithm>

namespace profconv::perf_data {
namespace {

size_t BytesOf(const TimeOrder::Entry& entry) { return sizeof entry + entry.record.body.size(); }

}  // namespace

void TimeOrder::Add(Entry entry) {
  if (entry.time == 0 || entry.time == UINT64_MAX) return consume_(entry);
  // Samples of --off-cpu have made-up times beyond all others.
  if (entry.time <= INT64_MAX) latest_ = std::max(latest_, entry.time);
  if (entry.time < released_) {
    ++late_;
    return consume_(entry);
  }
  held_bytes_ += BytesOf(entry);
  if (sorted_ == held_.size() && (held_.empty() || held_.back().time <= entry.time)) ++sorted_;
  held_.push_back(std::move(entry));
  if (held_bytes_ <= window_) return;
  Sort();
  ReleaseUntil(held_[held_.size() / 2].time);
}

void TimeOrder::Sort() {
  const auto is_before = [](const Entry& a, const Entry& b) { return a.time < b.time; };
  const auto fresh = held_.begin() + static_cast<ptrdiff_t>(sorted_);
  if (!std::is_sorted(fresh, held_.end(), is_before))
    std::stable_sort(fresh, held_.end(), is_before);
  std::inplace_merge(held_.begin(), fresh, held_.end(), is_before);
  sorted_ = held_.size();
}

void TimeOrder::ReleaseUntil(uint64_t time) {
  Sort();
  auto entry = held_.begin();
  for (; entry != held_.end() && entry->time <= time; ++entry) {
    if (entry->time <= INT64_MAX) released_ = entry->time;
    held_bytes_ -= BytesOf(*entry);
    consume_(*entry);
  }
  held_.erase(held_.begin(), entry);
  sorted_ = held_.size();
}

}  // namespace profconv::perf_data
