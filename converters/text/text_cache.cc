#include "converters/text/text_cache.h"

#include <algorithm>
#include <utility>

namespace profconv {

TextCache::Handle TextCache::Insert(absl::string_view text, uint32_t hash) {
  if (++size_ * 2 > mask_) {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
    mask_ = slots_.size() - 1;
    for (const Slot slot : old) {
      if (slot.entry != 0) Place(slot);
    }
  }
  const Handle entry = words_.size();
  words_.resize(entry + 2 + (text.size() + 3) / 4);
  words_[entry + 1] = text.size();
  text.copy(reinterpret_cast<char*>(&words_[entry] + 2), text.size());
  Place({hash, entry});
  return entry;
}

void TextCache::Reset() {
  // Pages that are reserved and never touched cost nothing, and growing would copy.
  words_.reserve(max_words_ + max_words_ / 4);
  words_.assign(32, 0);
  slots_.assign(std::max<size_t>(slots_.size(), 256), Slot{});
  mask_ = slots_.size() - 1;
  size_ = 0;
}

void TextCache::Place(Slot slot) {
  uint32_t at = slot.hash & mask_;
  while (slots_[at].entry != 0) at = (at + 1) & mask_;
  slots_[at] = slot;
}

}  // namespace profconv
