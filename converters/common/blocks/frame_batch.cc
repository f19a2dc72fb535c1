#include "converters/common/blocks/frame_batch.h"

namespace profconv {
namespace {

// How many frames ahead memory is asked for, so that the cache misses of look-ups overlap.
constexpr size_t kFramesAhead = 8;

}  // namespace

absl::Span<SharedFrames::Id> FrameBatch::LookUp(Parse parse, bool with_addresses) {
  LookUpTexts(parse);
  if (with_addresses) LookUpAddresses();
  return absl::MakeSpan(ids_);
}

void FrameBatch::LookUpTexts(Parse parse) {
  // Each entry of ids_ is first the hash of the text.
  const size_t count = entries_.size();
  ids_.resize(count);
  for (size_t i = 0; i < count; ++i) ids_[i] = TextCache::Hash(entries_[i].text());
  for (size_t i = 0; i < count; ++i) {
    if (i + 2 * kFramesAhead < count) {
      texts_[ids_[i + 2 * kFramesAhead]].PrefetchSlot(ids_[i + 2 * kFramesAhead]);
      texts_[ids_[i + kFramesAhead]].PrefetchEntry(ids_[i + kFramesAhead]);
    }
    const absl::string_view text = entries_[i].text();
    const uint32_t hash = ids_[i];
    if (const TextCache::Handle entry = texts_[hash].Find(text, hash); entry != 0) {
      ids_[i] = texts_[hash].value(entry);
      continue;
    }
    ids_[i] = parse(text);
    if (ids_[i] == 0) return ids_.resize(i);
    const auto remember = [&](TextCache& cache) {
      return cache.Find(text, hash) != 0 ? 0 : cache.Insert(text, hash, ids_[i]);
    };
    texts_.Change(hash, remember, 1, text.size());
  }
}

void FrameBatch::LookUpAddresses() {
  for (size_t i = 0; i < ids_.size(); ++i) {
    if (const size_t ahead = i + 2 * kFramesAhead; ahead < ids_.size())
      lane_.PrefetchAtAddress(ids_[ahead], entries_[ahead].low_address);
    ids_[i] = lane_.AtAddress(ids_[i], entries_[i].low_address);
  }
}

}  // namespace profconv
