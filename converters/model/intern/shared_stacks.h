// Lets many threads look stacks up in a builder, while one thread at a time adds to it.
//
// Most frames of a sample are those of an earlier sample, and finding them is a chain of cache
// misses. With this class the threads do that side by side. Only the frames that are new are left
// for the thread whose turn it is, so rows are still numbered in the order of the input.

#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <shared_mutex>

#include "converters/model/builder.h"

namespace profconv {

class SharedStacks {
 public:
  // The stacks that were published when the view was made. The tables cannot grow while a view
  // exists, so a view is kept for one batch of look-ups only.
  class View {
   public:
    explicit View(const SharedStacks& shared)
        : lock_(shared.growth_),
          rows_(shared.table_, shared.published_.load(std::memory_order_acquire)),
          index_(shared.index_) {}

    // The stack in which `caller` calls `frame`, or 0 if the view has none.
    StackId Find(StackId caller, LocationId frame) const {
      return index_.Find(caller, frame, rows_);
    }
    void Prefetch(StackId caller, LocationId frame) const { index_.Prefetch(caller, frame, rows_); }
    StackId parent(StackId id) const { return rows_.parents[id]; }

   private:
    const std::shared_lock<std::shared_mutex> lock_;
    const StackIndex::Rows rows_;
    const StackIndex& index_;
  };

  // The builder must stay where it is, and outlive this object.
  explicit SharedStacks(ProfileBuilder& builder)
      : table_(*builder.stack_table_), index_(builder.stacks_), published_(table_.parent_size()) {}

  // For the adding thread: before it pushes up to `frames` frames of so many `stacks`, and after.
  void MakeRoom(size_t stacks, size_t frames) {
    const int rows = table_.parent_size() + static_cast<int>(frames);
    if (rows <= std::min(table_.parent().Capacity(), table_.location().Capacity()) &&
        index_.forks().HasRoomFor(stacks))
      return;
    const std::lock_guard lock(growth_);
    table_.mutable_parent()->Reserve(rows);
    table_.mutable_location()->Reserve(rows);
    index_.forks().Reserve(stacks);  // A stack forks from the tree at most once.
  }
  void Publish() { published_.store(table_.parent_size(), std::memory_order_release); }

 private:
  ir::Stacks& table_;
  StackIndex& index_;
  mutable std::shared_mutex growth_;
  std::atomic<uint32_t> published_;
};

}  // namespace profconv
