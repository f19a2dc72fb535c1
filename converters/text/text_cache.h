// Remembers what a piece of raw text stood for, so that a line seen before is not parsed again.

#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv {

// A map from text to a number, for one thread. A hit compares every byte, so a hash collision
// cannot give a wrong answer. Entries lie end to end, each with its value next to its text.
class TextCache {
 public:
  // Names an entry until the next Trim(). It is never 0, and below 2^31.
  using Handle = uint32_t;

  explicit TextCache(size_t max_bytes) : max_words_(max_bytes / sizeof(uint32_t)) { Reset(); }

  static uint32_t Hash(absl::string_view text);

  // The entry for `text`, or 0.
  Handle Find(absl::string_view text, uint32_t hash) const {
    for (uint32_t at = hash & mask_;; at = (at + 1) & mask_) {
      const Slot slot = slots_[at];
      if (slot.entry == 0 || (slot.hash == hash && this->text(slot.entry) == text))
        return slot.entry;
    }
  }

  // Prefetch for a later Find(): call PrefetchSlot() first, and PrefetchEntry() a little later.
  void PrefetchSlot(uint32_t hash) const { __builtin_prefetch(&slots_[hash & mask_]); }
  void PrefetchEntry(uint32_t hash) const {
    const uint32_t* entry = words_.data() + slots_[hash & mask_].entry;
    __builtin_prefetch(entry);
    __builtin_prefetch(entry + 16);
  }

  // Adds an entry whose value is 0.
  Handle Insert(absl::string_view text, uint32_t hash);

  absl::string_view text(Handle entry) const {
    return {reinterpret_cast<const char*>(&words_[entry] + 2), words_[entry + 1]};
  }
  uint32_t& value(Handle entry) { return words_[entry]; }

  // Forgets everything if the cache has outgrown its bound.
  void Trim() {
    if (words_.size() > max_words_) Reset();
  }

 private:
  struct Slot {
    uint32_t hash;
    Handle entry;
  };

  void Reset();
  void Place(Slot slot);

  size_t max_words_;
  std::vector<uint32_t> words_;  // For each entry: value, size, text.
  std::vector<Slot> slots_;
  uint32_t mask_ = 0;
  uint32_t size_ = 0;
};

}  // namespace profconv
