// The stacks of one block of input, on their way into a builder that several threads share.
//
// Find() looks the stacks up as far as they are known, beside other threads. Intern() adds the rest
// when it is the block's turn. The parser keeps the frames, in an array for the whole block.

#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "converters/model/builder.h"
#include "converters/model/intern/shared_stacks.h"

namespace profconv {

class StackBatch {
 public:
  static constexpr uint32_t kNoBase = UINT32_MAX;
  // Stacks that are based on each other are looked up one after the other. So after about this
  // many, a parser should store a stack whole.
  static constexpr uint32_t kLongestSeries = 16;

  // A stack is stored as a difference: take the earlier stack `base` of this batch, remove its
  // `dropped` innermost frames, and add this stack's own frames. No two stacks have the same base.
  struct Stack {
    uint32_t base = kNoBase;
    uint32_t dropped = 0;
    StackId callers = 0;  // With no base: the builder's stack to which the own frames are added.
    // The own frames, outermost first, are [first, end) of the parser's array.
    uint32_t first = 0;
    uint32_t end = 0;
  };

  explicit StackBatch(SharedStacks& shared) : shared_(shared) {}

  void Add(const Stack& stack) {
    if (stack.base != kNoBase) entries_[stack.base].derived_stack = entries_.size();
    Entry& entry = entries_.emplace_back();
    entry.stack = stack;
    entry.has_base = stack.base != kNoBase;
  }
  // Keeps only the first `count` stacks.
  void Truncate(size_t count) { entries_.resize(count); }

  // `known(frame)` gives the location of a frame of the array, or 0 if it has none yet.
  //
  // Each step down the tree needs the result of the last, and may miss the cache. So several stacks
  // take a step each in turn, and memory is fetched for one while the others step.
  template <typename Known>
  void Find(const Known& known) {
    const SharedStacks::View view(shared_);
    new_frames_ = 0;
    // Both return whether the entry has a further step to take.
    const auto prepare_step = [&](Entry& entry) {
      const bool has_frame = entry.missing == 0 && entry.stack.first < entry.stack.end;
      entry.next_frame = has_frame ? known(entry.stack.first) : 0;
      if (entry.next_frame != 0) view.Prefetch(entry.id, entry.next_frame);
      return entry.next_frame != 0;
    };
    const auto step = [&](Entry& entry) {
      const StackId found = view.Find(entry.id, entry.next_frame);
      if (found == 0) return false;
      entry.id = found;
      ++entry.stack.first;
      return prepare_step(entry);
    };
    // A lane works through a stack and then the one that is based on it, and so on.
    size_t unstarted = 0;
    const auto next_for_lane = [&](Entry* done) -> Entry* {
      while (true) {
        Entry* entry = done != nullptr ? Conclude(*done) : nullptr;
        for (; entry == nullptr && unstarted < entries_.size(); ++unstarted) {
          if (!entries_[unstarted].has_base) entry = &entries_[unstarted];
        }
        if (entry == nullptr) return nullptr;
        Start(*entry, view);
        if (prepare_step(*entry)) return entry;
        done = entry;
      }
    };
    std::array<Entry*, kLanes> lanes{};
    for (Entry*& lane : lanes) lane = next_for_lane(nullptr);
    for (bool busy = true; std::exchange(busy, false);) {
      for (Entry*& lane : lanes) {
        if (lane == nullptr) continue;
        if (!step(*lane)) lane = next_for_lane(lane);
        busy = true;
      }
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
  static constexpr size_t kLanes = 16;

  struct Entry {
    Stack stack;           // Find() takes from it what it has found.
    StackId id = 0;        // Of the outer frames that were found; after Intern(), of all.
    uint32_t missing = 0;  // How many inner frames were not found.
    LocationId next_frame = 0;
    uint32_t derived_stack = kNoBase;  // The stack that is based on this one.
    bool has_base = false;
  };

  // Takes over what was found of the entry's base.
  void Start(Entry& entry, const SharedStacks::View& view) {
    Stack& stack = entry.stack;
    entry.id = stack.callers;
    if (!entry.has_base) return;
    const Entry& base = entries_[stack.base];
    entry.id = base.id;
    if (base.missing > stack.dropped) {
      entry.missing = base.missing - stack.dropped;
      return;
    }
    for (uint32_t i = base.missing; i < stack.dropped; ++i) entry.id = view.parent(entry.id);
    stack.base = kNoBase;
  }

  // Returns the entry that is based on this one, or null.
  Entry* Conclude(Entry& entry) {
    entry.missing += entry.stack.end - entry.stack.first;
    new_frames_ += entry.stack.end - entry.stack.first;
    return entry.derived_stack < entries_.size() ? &entries_[entry.derived_stack] : nullptr;
  }

  SharedStacks& shared_;
  std::vector<Entry> entries_;
  size_t new_frames_ = 0;
};

}  // namespace profconv
