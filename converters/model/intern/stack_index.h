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
  // The first `size` rows of a table.
  struct Rows {
    Rows(const ir::Stacks& table, uint32_t count)
        : parents(table.parent().data()), frames(table.location().data()), size(count) {}

    const uint32_t* parents;
    const uint32_t* frames;
    uint32_t size;
  };

  // The row of `table` for `frame` called from `parent`, added if it is new.
  uint32_t Intern(uint32_t parent, uint32_t frame, ir::Stacks& table) {
    const uint32_t size = table.parent_size();
    const uint32_t found = Search(parent, frame, {table, size},
                                  [&] { return forks_.FindOrInsert(parent, frame, size); });
    if (found != 0) return found;
    table.add_parent(parent);
    table.add_location(frame);
    return size;
  }

  // The same row, or 0 if it is not among `rows`.
  uint32_t Find(uint32_t parent, uint32_t frame, const Rows& rows) const {
    return Search(parent, frame, rows, [&] { return forks_.Find(parent, frame); });
  }

  void Prefetch(uint32_t parent, uint32_t frame, const Rows& rows) const {
    PrefetchMemory(rows.frames + parent + 1);
    PrefetchMemory(rows.parents + parent + 1);
    forks_.Prefetch(parent, frame);
  }

  PairIndex& forks() { return forks_; }

 private:
  template <typename FindFork>
  static uint32_t Search(uint32_t parent, uint32_t frame, const Rows& rows,
                         const FindFork& find_fork) {
    const uint32_t next = parent + 1;
    if (next >= rows.size) return 0;
    if (rows.frames[next] == frame && rows.parents[next] == parent) return next;
    const uint32_t fork = find_fork();
    return fork < rows.size ? fork : 0;
  }

  PairIndex forks_;
};

}  // namespace profconv
