// A map from a pair of ids to an id, for the tables that are searched for every sample.
// A slot holds its key and its value, so a look-up costs one cache miss where a general map has
// two.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "converters/base/prefetch.h"

namespace profconv {

// Any number of threads may call Find() while one thread inserts, for as long as the index does not
// grow.
class PairIndex {
 public:
  // The value of a pair, which becomes `fresh` if the pair is new. Values are not 0.
  uint32_t FindOrInsert(uint32_t first, uint32_t second, uint32_t fresh) {
    if (!HasRoomFor(1)) *this = Grown(1);
    Slot& slot = Probe(first, second);
    if (slot.value != 0) return slot.value;
    slot.first = first;
    slot.second = second;
    std::atomic_ref(slot.value).store(fresh, std::memory_order_release);
    ++size_;
    return fresh;
  }

  // The value of a pair, or 0.
  uint32_t Find(uint32_t first, uint32_t second) const {
    if (slots_.empty()) return 0;
    for (size_t at = Home(first, second);; at = Next(at)) {
      const Slot& slot = slots_[at];
      const uint32_t value = std::atomic_ref(slot.value).load(std::memory_order_acquire);
      if (value == 0 || (slot.first == first && slot.second == second)) return value;
    }
  }

  void Prefetch(uint32_t first, uint32_t second) const {
    if (!slots_.empty()) PrefetchMemory(&slots_[Home(first, second)]);
  }

  bool HasRoomFor(size_t more) const { return size_ + more <= room_; }

  // A copy that has room for `more`.
  [[gnu::noinline]] PairIndex Grown(size_t more) const {
    PairIndex larger;
    larger.size_ = size_;
    while (!larger.HasRoomFor(more)) larger.room_ = (size_t{1} << (64 - --larger.shift_)) * 2 / 3;
    larger.slots_.resize(size_t{1} << (64 - larger.shift_));
    for (const Slot& slot : slots_) {
      if (slot.value != 0) larger.Probe(slot.first, slot.second) = slot;
    }
    return larger;
  }

 private:
  struct Slot {
    uint32_t first, second;
    mutable uint32_t value;  // std::atomic_ref takes nothing that is const.
  };

  size_t Home(uint32_t first, uint32_t second) const {
    return ((uint64_t{first} << 32 | second) * 0x9e3779b97f4a7c15U) >> shift_;
  }
  size_t Next(size_t at) const { return (at + 1) & (UINT64_MAX >> shift_); }

  Slot& Probe(uint32_t first, uint32_t second) {
    for (size_t at = Home(first, second);; at = Next(at)) {
      Slot& slot = slots_[at];
      if (slot.value == 0 || (slot.first == first && slot.second == second)) return slot;
    }
  }

  std::vector<Slot> slots_;
  int shift_ = 59;  // 64 less the bits of a slot's number. The first table has 64 slots.
  size_t room_ = 0;
  // Keeps the count, which each insertion changes, out of the cache line that other threads read.
  [[maybe_unused]] char padding_[64] = {};
  size_t size_ = 0;
};

}  // namespace profconv
