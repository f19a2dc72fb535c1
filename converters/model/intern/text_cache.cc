#include "converters/model/intern/text_cache.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/hash/hash.h"

namespace profconv {
namespace {

// Sixteen bytes and a state into a new state, with one multiplication.
uint64_t Absorb(const char* at, uint64_t state, uint64_t secret) {
  uint64_t words[2];
  std::memcpy(words, at, sizeof words);
  const auto product = static_cast<__uint128_t>(words[0] ^ secret) * (words[1] ^ state);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

}  // namespace

// abseil's hash takes twice as long on a frame's line, most of it in branches on the length.
uint32_t TextCache::Hash(absl::string_view text) {
  constexpr size_t kStep = 64;
  if (text.size() < 16) return absl::Hash<absl::string_view>()(text);
  // It differs from run to run, so that no input can be made to collide.
  static const uint64_t secret = absl::Hash<int>()(1) | uint64_t{1} << 63;
  const char* last = text.end() - 16;
  uint64_t states[4] = {secret * 3 + text.size(), secret * 5, secret * 7, secret * 9};
  for (size_t at = 0; at < text.size(); at += kStep) {
    for (size_t lane = 0; lane < 4; ++lane) {
      states[lane] = Absorb(text.data() + std::min<size_t>(at + 16 * lane, last - text.data()),
                            states[lane], secret);
    }
  }
  return (states[0] + states[1] + states[2] + states[3]) >> 16;
}

TextCache::Handle TextCache::Insert(absl::string_view text, uint32_t hash, uint32_t value) {
  if (!HasRoomFor(1, text.size())) Reserve(1, text.size());
  const Handle entry = used_words_;
  used_words_ += 2 + (text.size() + 3) / 4;
  ++size_;
  words_[entry] = value;
  words_[entry + 1] = text.size();
  text.copy(reinterpret_cast<char*>(&words_[entry] + 2), text.size());
  Place({hash, entry});
  return entry;
}

void TextCache::Reserve(size_t texts, size_t bytes) {
  if (const size_t needed = WordsNeeded(texts, bytes); needed > capacity_) {
    // Pages that are never touched cost nothing, so the steps are large, up to the bound.
    capacity_ = std::min(8 * needed, std::max(needed, max_words_) + max_words_ / 4);
    const std::unique_ptr<uint32_t[]> old =
        std::exchange(words_, std::make_unique_for_overwrite<uint32_t[]>(capacity_));
    if (old != nullptr) std::copy_n(old.get(), used_words_, words_.get());
  }
  if (2 * (size_ + texts) <= mask_) return;
  mask_ = std::bit_ceil(2 * (size_ + texts) + 1) - 1;
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(mask_ + 1))) {
    if (slot.entry != 0) Place(slot);
  }
}

TextCache TextCache::Grown(size_t texts, size_t bytes) const {
  TextCache larger(max_words_ * sizeof(uint32_t));
  const bool keeps_all = used_words_ <= max_words_;
  larger.Reserve(texts + (keeps_all ? size_ : 0),
                 bytes + (keeps_all ? used_words_ * sizeof(uint32_t) : 0));
  if (!keeps_all) return larger;
  std::copy_n(words_.get() + 1, used_words_ - 1, larger.words_.get() + 1);
  larger.used_words_ = used_words_;
  larger.size_ = size_;
  for (const Slot slot : slots_) {
    if (slot.entry != 0) larger.Place(slot);
  }
  return larger;
}

void TextCache::Reset() {
  constexpr size_t kFirstTexts = 64;
  std::fill(slots_.begin(), slots_.end(), Slot{});
  size_ = 0;
  used_words_ = 1;
  Reserve(kFirstTexts, 0);
}

void TextCache::Place(Slot slot) {
  uint32_t at = slot.hash & mask_;
  while (slots_[at].entry != 0) at = (at + 1) & mask_;
  slots_[at].hash = slot.hash;
  std::atomic_ref(slots_[at].entry).store(slot.entry, std::memory_order_release);
}

}  // namespace profconv
