// Interns stacks as parent plus frame.

#pragma once

#include <cstdint>

#include "converters/base/prefetch.h"
#include "converters/model/intern/pair_index.h"
#include "profconv/ir.pb.h"

namespace profconv {

// The frames of a new stack are added one after the other, so most rows directly follow their
// parent. Those are found by looking at the next row, and only forks need the hash table.
class StackIndex {
 public:
  // The row of `table` for `frame` called from `parent`, added if it is new.
  uint32_t Intern(uint32_t parent, uint32_t frame, ir::Stacks& table) {
    const uint32_t size = table.parent_size();
    const int next = static_cast<int>(parent) + 1;
    if (next < table.parent_size()) {
      if (table.location(next) == frame && table.parent(next) == parent) return next;
      if (const uint32_t fork = forks_.FindOrInsert(parent, frame, size); fork != size) return fork;
    }
    table.add_parent(parent);
    table.add_location(frame);
    return size;
  }

  void Prefetch(uint32_t parent, uint32_t frame, const ir::Stacks& table) const {
    PrefetchMemory(table.location().data() + parent + 1);
    PrefetchMemory(table.parent().data() + parent + 1);
    forks_.Prefetch(parent, frame);
  }

 private:
  PairIndex forks_;
};

}  // namespace profconv
