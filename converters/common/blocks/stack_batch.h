// The stacks of one block of input, on their way into SharedStacks. The parser keeps their frames,
// in one array for the whole block.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "converters/model/intern/shared_stacks.h"

namespace profconv {

class StackBatch {
 public:
  using Node = SharedStacks::Node;
  static constexpr uint32_t kNoBase = UINT32_MAX;
  // Stacks that are based on each other are looked up one after the other. So after about this
  // many, a parser should store a stack whole.
  static constexpr uint32_t kLongestSeries = 16;

  // A stack is stored as a difference: take the earlier stack `base` of this batch, remove its
  // `dropped` innermost frames, and add this stack's own frames. No two stacks have the same base.
  struct Stack {
    uint32_t base = kNoBase;
    uint32_t dropped = 0;
    Node callers = 0;  // With no base: the node to which the own frames are added.
    // The own frames, outermost first, are [first, end) of the parser's array.
    uint32_t first = 0;
    uint32_t end = 0;
  };
  // May change a stack's own frames, once the frame that calls them is known. That may be 0.
  using Adjust = std::function<void(uint32_t caller, absl::Span<uint32_t> frames)>;

  explicit StackBatch(SharedStacks& shared) : shared_(shared), lane_(shared) {}

  void Add(const Stack& stack) {
    if (stack.base != kNoBase) entries_[stack.base].derived_stack = entries_.size();
    entries_.emplace_back().stack = stack;
  }
  // Keeps only the first `count` stacks.
  void Truncate(size_t count) { entries_.resize(count); }

  // Gives each stack its node, beside other threads.
  void Intern(absl::Span<uint32_t> frames, const Adjust& adjust = nullptr);
  Node node(size_t index) const { return entries_[index].node; }

  // For the thread whose turn it is: gives the stacks [first, end) their ids in the builder.
  // `locate` is as for SharedStacks::Locate().
  template <typename Function>
  void Number(size_t first, size_t end, const Function& locate) {
    constexpr size_t kAhead = 8;
    for (size_t index = first; index < end; ++index) {
      if (index + kAhead < entries_.size()) shared_.Prefetch(node(index + kAhead));
      entries_[index].id = shared_.Number(node(index));
    }
    shared_.Locate(locate);
  }
  StackId id(size_t index) const { return entries_[index].id; }

 private:
  struct Entry {
    Stack stack;
    Node node = 0;
    StackId id = 0;
    uint32_t derived_stack = kNoBase;  // The stack that is based on this one.
  };
  class Walks;

  SharedStacks& shared_;
  SharedStacks::Lane lane_;
  std::vector<Entry> entries_;
};

}  // namespace profconv
