// Finds the row of a table that has a given content. A slot holds only a hash and the row's id, so
// the index takes a fraction of the memory of a map whose keys are copies of the rows.

#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "converters/base/prefetch.h"

namespace profconv {

class RowIndex {
 public:
  // The id with this hash to which `is_wanted` says yes. If there is none, `fresh` is added and
  // returned. Ids are not 0.
  template <typename Test>
  uint32_t FindOrInsert(uint32_t hash, uint32_t fresh, const Test& is_wanted) {
    if (2 * size_ >= slots_.size()) Reserve(size_ + 1);
    for (size_t at = hash;; ++at) {
      Slot& slot = SlotAt(at);
      if (slot.id == 0) {
        slot = {hash, fresh};
        ++size_;
        return fresh;
      }
      if (slot.hash == hash && is_wanted(slot.id)) return slot.id;
    }
  }

  void Prefetch(uint32_t hash) const {
    if (!slots_.empty()) PrefetchMemory(&slots_[hash & (slots_.size() - 1)]);
  }

  [[gnu::noinline]] void Reserve(size_t rows) {
    if (2 * rows <= slots_.size()) return;
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * rows + 32)))) {
      if (slot.id == 0) continue;
      size_t at = slot.hash;
      while (SlotAt(at).id != 0) ++at;
      SlotAt(at) = slot;
    }
  }

 private:
  struct Slot {
    uint32_t hash, id;
  };

  Slot& SlotAt(size_t at) { return slots_[at & (slots_.size() - 1)]; }

  std::vector<Slot> slots_;
  size_t size_ = 0;
};

}  // namespace profconv
