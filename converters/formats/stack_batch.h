// The stacks of one block, from the thread that finds their frames in the text to the moment when
// it is that block's turn to intern them. For block parsers.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/model/builder.h"
#include "converters/text/text_cache.h"

namespace profconv {

class StackBatch {
 public:
  static constexpr uint32_t kNoBase = UINT32_MAX;

  // A stack is told as an earlier one of the block, less its innermost frames, plus its own.
  struct Stack {
    uint32_t base = kNoBase;
    uint32_t dropped = 0;
    uint32_t first = 0;  // Its own frames, outermost first, are frames_[first, end).
    uint32_t end = 0;
  };

  void Clear() {
    cache_.Trim();
    frames_.clear();
    pieces_.clear();
  }

  // Notes the raw text of one more frame for the next stack.
  void AddFrame(absl::string_view text) {
    const uint32_t hash = TextCache::Hash(text);
    cache_.PrefetchSlot(hash);
    pieces_.push_back({text, hash});
  }

  // Looks up the frames that were added, and makes them the own frames of `stack`. Text not seen
  // before is shown to `is_frame`, and the result is false if that says no.
  template <typename Test>
  bool TakeFrames(bool innermost_first, const Test& is_frame, Stack& stack) {
    for (const Piece& piece : pieces_) cache_.PrefetchEntry(piece.hash);
    stack.first = frames_.size();
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const auto& [text, hash] = pieces_[innermost_first ? pieces_.size() - 1 - i : i];
      TextCache::Handle entry = cache_.Find(text, hash);
      if (entry == 0 && !is_frame(text)) return false;
      if (entry == 0) entry = cache_.Insert(text, hash);
      frames_.push_back(cache_.value(entry) != 0 ? cache_.value(entry) : entry | kPending);
    }
    stack.end = frames_.size();
    pieces_.clear();
    return true;
  }

  // Interns a stack, given the id of its base. `intern_frame` turns raw text into a location.
  template <typename InternFrame>
  StackId Intern(const Stack& stack, StackId base, const InternFrame& intern_frame,
                 ProfileBuilder& builder) {
    for (uint32_t i = 0; i < stack.dropped; ++i) base = builder.profile().parent(base);
    for (uint32_t i = stack.first; i < stack.end; ++i) {
      LocationId location = frames_[i];
      if ((location & kPending) != 0) {
        const TextCache::Handle entry = location & ~kPending;
        if (cache_.value(entry) == 0) cache_.value(entry) = intern_frame(cache_.text(entry));
        location = cache_.value(entry);
      }
      base = builder.Push(base, location);
    }
    return base;
  }

 private:
  static constexpr size_t kCacheBytes = size_t{12} << 20;
  // Marks a frame that is an entry of the cache, since its location was not known yet.
  static constexpr uint32_t kPending = 1U << 31;

  struct Piece {
    absl::string_view text;
    uint32_t hash;
  };

  TextCache cache_{kCacheBytes};  // From the text of a frame to its location.
  std::vector<Piece> pieces_;
  std::vector<uint32_t> frames_;
};

}  // namespace profconv
