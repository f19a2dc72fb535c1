#include "converters/common/blocks/stack_batch.h"

#include <array>

namespace profconv {

// Each step down the tree needs the result of the last, and may miss the cache. So several walks
// take a step each in turn, and memory is fetched for one while the others step.
class StackBatch::Walks {
 public:
  Walks(StackBatch& batch, absl::Span<uint32_t> frames, const Adjust& adjust)
      : batch_(batch), entries_(batch.entries_), frames_(frames), adjust_(adjust) {}

  void Run() {
    constexpr size_t kWalks = 16;
    std::array<Walk, kWalks> walks;
    size_t busy = 0;
    while (busy < kWalks && StartNext(walks[busy])) ++busy;
    while (busy > 0) {
      for (size_t i = 0; i < busy; ++i) {
        Walk& walk = walks[i];
        walk.node = batch_.lane_.Step(walk.node, walk.frames);
        if (!walk.frames.empty()) {
          batch_.lane_.PrefetchStep(walk.node, walk.frames[0]);
        } else if (!StartNext(walk)) {
          walk = walks[--busy];
        }
      }
    }
  }

 private:
  // A walk works through a stack, then the one that is based on it, and so on.
  struct Walk {
    Entry* entry = nullptr;
    Node node = 0;
    SharedStacks::Frames frames;  // Those that are left.
  };

  // Ends the walk's stack, and gives it one that has frames. False if none is left.
  bool StartNext(Walk& walk) {
    do {
      if (walk.entry != nullptr) walk.entry->node = walk.node;
      if (walk.entry != nullptr && walk.entry->derived_stack < entries_.size()) {
        walk.entry = &entries_[walk.entry->derived_stack];
        for (uint32_t i = 0; i < walk.entry->stack.dropped; ++i)
          walk.node = batch_.shared_.parent(walk.node);
      } else {
        while (unstarted_ < entries_.size() && entries_[unstarted_].stack.base != kNoBase)
          ++unstarted_;
        if (unstarted_ == entries_.size()) return false;
        walk.entry = &entries_[unstarted_++];
        walk.node = walk.entry->stack.callers;
      }
      const Stack& stack = walk.entry->stack;
      const absl::Span<uint32_t> own = frames_.subspan(stack.first, stack.end - stack.first);
      if (adjust_) adjust_(batch_.shared_.frame(walk.node), own);
      walk.frames = own;
    } while (walk.frames.empty());
    batch_.lane_.PrefetchStep(walk.node, walk.frames[0]);
    return true;
  }

  StackBatch& batch_;
  std::vector<Entry>& entries_;
  const absl::Span<uint32_t> frames_;
  const Adjust& adjust_;
  size_t unstarted_ = 0;
};

void StackBatch::Intern(absl::Span<uint32_t> frames, const Adjust& adjust) {
  Walks(*this, frames, adjust).Run();
}

}  // namespace profconv
