// Puts records in order of time. perf writes each cpu's buffer in turn, so in the file a sample can
// come before the mapping that it needs.

#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "converters/formats/perf_data/records.h"

namespace profconv::perf_data {

class TimeOrder {
 public:
  struct Entry {
    uint64_t time;
    int event;
    Record record;
  };
  using Consumer = std::function<void(const Entry&)>;

  // Where rounds do not end, as in a folder, the older half goes when `window` bytes are held.
  TimeOrder(size_t window, Consumer consume) : window_(window), consume_(std::move(consume)) {}

  // A record without a time, such as perf's account of what ran before it, passes at once.
  void Add(Entry entry);
  // perf has emptied every buffer once more. No later record is older than the round before.
  void EndRound() { ReleaseUntil(std::exchange(previous_round_, latest_)); }
  void Finish() { ReleaseUntil(UINT64_MAX); }

  // How many records came after later ones had been released.
  int64_t late() const { return late_; }

 private:
  void Sort();
  void ReleaseUntil(uint64_t time);

  size_t window_;
  Consumer consume_;
  std::vector<Entry> held_;
  size_t sorted_ = 0;  // How many at the front are in order.
  size_t held_bytes_ = 0;
  uint64_t latest_ = 0;
  uint64_t previous_round_ = 0;
  uint64_t released_ = 0;
  int64_t late_ = 0;
};

}  // namespace profconv::perf_data
