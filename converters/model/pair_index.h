// A map from a pair of ids to an id, for the two tables that are searched for every sample.
// A slot holds its key and its value, so a look-up costs one cache miss where a general map has
// two.

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace profconv {

class PairIndex {
 public:
  // The value of a pair, which becomes `fresh` if the pair is new. Values are not 0.
  uint32_t FindOrInsert(uint32_t first, uint32_t second, uint32_t fresh) {
    if (size_ * 3 >= slots_.size() * 2) Grow();
    Slot& slot = Probe(first, second);
    if (slot.value == 0) {
      slot = {first, second, fresh};
      ++size_;
    }
    return slot.value;
  }

  void Prefetch(uint32_t first, uint32_t second) const {
    if (!slots_.empty()) __builtin_prefetch(&slots_[Home(first, second)]);
  }

 private:
  struct Slot {
    uint32_t first, second, value;
  };

  size_t Home(uint32_t first, uint32_t second) const {
    return ((uint64_t{first} << 32 | second) * 0x9e3779b97f4a7c15U) >> shift_;
  }

  Slot& Probe(uint32_t first, uint32_t second) {
    for (size_t at = Home(first, second);; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.value == 0 || (slot.first == first && slot.second == second)) return slot;
    }
  }

  void Grow() {
    shift_ = slots_.empty() ? 58 : shift_ - 1;
    std::vector<Slot> old(size_t{1} << (64 - shift_));
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.value != 0) Probe(slot.first, slot.second) = slot;
    }
  }

  std::vector<Slot> slots_;
  size_t size_ = 0;
  int shift_ = 0;
};

}  // namespace profconv
