// Remembers what a piece of raw text stood for, so that a line seen before is not parsed again.

#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/base/prefetch.h"

namespace profconv {

// A map from text to a number. A hit compares every byte, so a hash collision cannot give a wrong
// answer. Entries lie end to end, each with its value next to its text.
//
// Any number of threads may call the const methods while one thread inserts, for as long as the
// cache does not grow.
class TextCache {
 public:
  // Names an entry until the next Trim(). It is never 0.
  using Handle = uint32_t;

  explicit TextCache(size_t max_bytes) : max_words_(max_bytes / sizeof(uint32_t)) { Reset(); }

  static uint32_t Hash(absl::string_view text);

  // The entry for `text`, or 0.
  Handle Find(absl::string_view text, uint32_t hash) const {
    for (uint32_t at = hash & mask_;; at = (at + 1) & mask_) {
      const Handle entry = EntryAt(at);
      if (entry == 0 || (slots_[at].hash == hash && TextOf(entry) == text)) return entry;
    }
  }

  // Prefetch for a later Find(): call PrefetchSlot() first, and PrefetchEntry() a little later.
  void PrefetchSlot(uint32_t hash) const { PrefetchMemory(&slots_[hash & mask_]); }
  void PrefetchEntry(uint32_t hash) const {
    const uint32_t* entry = &words_[EntryAt(hash & mask_)];
    PrefetchMemory(entry);
    PrefetchMemory(entry + 16);
  }

  Handle Insert(absl::string_view text, uint32_t hash, uint32_t value = 0);

  uint32_t value(Handle entry) const { return words_[entry]; }
  void set_value(Handle entry, uint32_t value) { words_[entry] = value; }

  // For so many more texts, which have `bytes` bytes in all.
  bool HasRoomFor(size_t texts, size_t bytes) const {
    return 2 * (size_ + texts) <= mask_ && WordsNeeded(texts, bytes) <= capacity_;
  }
  // A copy that has that room. It is empty if this cache has outgrown its bound.
  TextCache Grown(size_t texts, size_t bytes) const;

  // Forgets everything if the cache has outgrown its bound.
  void Trim() {
    if (used_words_ > max_words_) Reset();
  }

 private:
  struct Slot {
    uint32_t hash;
    mutable Handle entry;  // std::atomic_ref takes nothing that is const.
  };

  Handle EntryAt(uint32_t at) const {
    return std::atomic_ref(slots_[at].entry).load(std::memory_order_acquire);
  }
  absl::string_view TextOf(Handle entry) const {
    return {reinterpret_cast<const char*>(&words_[entry] + 2), words_[entry + 1]};
  }
  size_t WordsNeeded(size_t texts, size_t bytes) const {
    return used_words_ + 3 * texts + bytes / sizeof(uint32_t);
  }
  void Reserve(size_t texts, size_t bytes);
  void Reset();
  void Place(Slot slot);

  const size_t max_words_;
  std::unique_ptr<uint32_t[]> words_;  // For each entry: value, size, text.
  size_t capacity_ = 0;
  std::vector<Slot> slots_;
  uint32_t mask_ = 0;
  // Each insertion changes these, so they stay out of the cache line that other threads read.
  alignas(64) size_t used_words_ = 0;
  uint32_t size_ = 0;
};

}  // namespace profconv
