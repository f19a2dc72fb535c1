// The stacks of one block of input, on their way into a builder that several threads share.
//
// Find() looks the stacks up as far as they are known, beside other threads. Intern() adds the rest
// when it is the block's turn. The caller keeps the frames, in an array for the whole block.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/model/builder.h"
#include "converters/model/shared_stacks.h"

namespace profconv {

class StackBatch {
 public:
  static constexpr uint32_t kNoBase = UINT32_MAX;

  // A stack is stored as a difference: take the earlier stack `base` of this batch, remove its
  // `dropped` innermost frames, and add this stack's own frames.
  struct Stack {
    uint32_t base = kNoBase;
    uint32_t dropped = 0;
    StackId callers = 0;  // With no base: the builder's stack to which the own frames are added.
    uint32_t first = 0;  // The own frames, outermost first, are [first, end) of the caller's array.
    uint32_t end = 0;
  };

  explicit StackBatch(SharedStacks& shared) : shared_(shared) {}

  void Add(const Stack& stack) { entries_.push_back({stack}); }
  // Keeps only the first `count` stacks.
  void Truncate(size_t count) { entries_.resize(count); }

  // `known(frame)` gives the location of a frame of the array, or 0 if it has none yet.
  template <typename Known>
  void Find(const Known& known) {
    const SharedStacks::View view(shared_);
    new_frames_ = 0;
    for (Entry& entry : entries_) {
      Stack& stack = entry.stack;
      if (stack.base != kNoBase) {
        const Entry& base = entries_[stack.base];
        entry.id = base.id;
        if (base.missing > stack.dropped) {
          entry.missing = base.missing - stack.dropped;
        } else {
          for (uint32_t i = base.missing; i < stack.dropped; ++i) entry.id = view.parent(entry.id);
          stack.base = kNoBase;
        }
      } else {
        entry.id = stack.callers;
      }
      for (; entry.missing == 0 && stack.first < stack.end; ++stack.first) {
        const LocationId location = known(stack.first);
        const StackId found = location != 0 ? view.Find(entry.id, location) : 0;
        if (found == 0) break;
        entry.id = found;
      }
      entry.missing += stack.end - stack.first;
      new_frames_ += stack.end - stack.first;
    }
  }

  // Adds the stacks to the builder. For each in turn it calls `begin(index)`, then
  // `locate(caller, frame)` for the location of each frame that Find() has left, then
  // `end(index, id)`.
  template <typename Begin, typename Locate, typename End>
  void Intern(ProfileBuilder& builder, const Begin& begin, const Locate& locate, const End& end) {
    shared_.MakeRoom(entries_.size(), new_frames_);
    for (size_t index = 0; index < entries_.size(); ++index) {
      begin(index);
      const Stack& stack = entries_[index].stack;
      StackId id = entries_[index].id;
      if (stack.base != kNoBase) {
        id = entries_[stack.base].id;
        for (uint32_t i = 0; i < stack.dropped; ++i) id = builder.profile().parent(id);
      }
      for (uint32_t frame = stack.first; frame < stack.end; ++frame)
        id = builder.Push(id, locate(id, frame));
      end(index, entries_[index].id = id);
    }
    shared_.Publish();
  }

 private:
  struct Entry {
    Stack stack;           // Find() takes from it what it has found.
    StackId id = 0;        // Of the outer frames that were found; after Intern(), of all.
    uint32_t missing = 0;  // How many inner frames were not found.
  };

  SharedStacks& shared_;
  std::vector<Entry> entries_;
  size_t new_frames_ = 0;
};

}  // namespace profconv
