// For block parsers: holds the stacks of one block from parsing, which runs in parallel, until it
// is the block's turn to intern them.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/model/builder.h"
#include "converters/text/text_cache.h"

namespace profconv {

class StackBatch {
 public:
  static constexpr uint32_t kNoBase = UINT32_MAX;

  // A stack is stored as a difference: take the earlier stack `base`, remove its `dropped`
  // innermost frames, and add this stack's own frames.
  struct Stack {
    uint32_t base = kNoBase;
    uint32_t dropped = 0;
    uint32_t first = 0;  // Its own frames, outermost first, are frames_[first, end).
    uint32_t end = 0;
  };

  struct Frame {
    // Before LookUp(), the hash of the frame's text. After it, the key that was learnt for that
    // text, or for a new text its cache entry with the bit kPending.
    uint32_t key;
    uint32_t detail;  // The parser's own.
  };

  void Clear() {
    cache_.Trim();
    frames_.clear();
    texts_.clear();
  }

  Stack StartStack() const {
    return {.first = static_cast<uint32_t>(frames_.size()),
            .end = static_cast<uint32_t>(frames_.size())};
  }

  // Adds an inner frame to the latest stack. `text` must last until LookUp().
  void AddFrame(absl::string_view text, uint32_t detail, Stack& stack) {
    frames_.push_back({TextCache::Hash(text), detail});
    texts_.push_back(text);
    ++stack.end;
  }

  // For the latest stack, if its frames were added from the leaf.
  void Reverse(const Stack& stack) {
    std::reverse(frames_.begin() + stack.first, frames_.end());
    std::reverse(texts_.begin() + stack.first, texts_.end());
  }

  // Looks all frames up in one pass, so that their cache misses overlap. Text not seen before is
  // shown to `is_frame`. Returns how many frames come before the first to which that says no.
  template <typename Test>
  uint32_t LookUp(const Test& is_frame) {
    for (uint32_t i = 0; i < frames_.size(); ++i) {
      if (i + 2 * kAhead < frames_.size()) {
        cache_.PrefetchSlot(frames_[i + 2 * kAhead].key);
        cache_.PrefetchEntry(frames_[i + kAhead].key);
      }
      uint32_t& key = frames_[i].key;
      TextCache::Handle entry = cache_.Find(texts_[i], key);
      if (entry == 0) {
        if (!is_frame(texts_[i])) return i;
        entry = cache_.Insert(texts_[i], key);
      }
      key = cache_.value(entry) != 0 ? cache_.value(entry) : entry | kPending;
    }
    return frames_.size();
  }

  // All frames of the block, in the order of their stacks.
  const std::vector<Frame>& frames() const { return frames_; }

  // Interns a stack, given the id of its base. `learn` turns a text into a key that is not 0, once,
  // and `locate` the caller, a key and a detail into a location.
  template <typename Learn, typename Locate>
  StackId Intern(const Stack& stack, StackId base, const Learn& learn, const Locate& locate,
                 ProfileBuilder& builder) {
    for (uint32_t i = 0; i < stack.dropped; ++i) base = builder.profile().parent(base);
    for (uint32_t i = stack.first; i < stack.end; ++i) {
      uint32_t key = frames_[i].key;
      if ((key & kPending) != 0) {
        const TextCache::Handle entry = key & ~kPending;
        if (cache_.value(entry) == 0) cache_.value(entry) = learn(cache_.text(entry));
        key = cache_.value(entry);
      }
      base = builder.Push(base, locate(base, key, frames_[i].detail));
    }
    return base;
  }

 private:
  static constexpr size_t kCacheBytes = size_t{8} << 20;
  static constexpr uint32_t kAhead = 8;
  static constexpr uint32_t kPending = 1U << 31;

  TextCache cache_{kCacheBytes};  // From the text of a frame to its key.
  std::vector<Frame> frames_;
  std::vector<absl::string_view> texts_;
};

}  // namespace profconv
