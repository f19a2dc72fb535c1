#include "converters/common/blocks/frame_batch.h"

#include <mutex>

namespace profconv {
namespace {

// How many frames ahead memory is asked for, so that the cache misses of look-ups overlap.
constexpr uint32_t kFramesAhead = 8;

}  // namespace

uint32_t FrameBatch::LookUp(absl::FunctionRef<bool(absl::string_view)> is_frame) {
  for (Entry& frame : frames_) frame.hash = TextCache::Hash(frame.text());
  const std::shared_lock lock(dictionary_.growth_);
  frames_.resize(LookUpKeys(is_frame));
  unlocated_.clear();
  if (dictionary_.numbers_matter_) LookUpLocations();
  return size();
}

uint32_t FrameBatch::LookUpKeys(absl::FunctionRef<bool(absl::string_view)> is_frame) {
  const TextCache& keys = dictionary_.keys_;
  new_texts_ = new_text_bytes_ = 0;
  const uint32_t count = size();
  for (uint32_t i = 0; i < count; ++i) {
    if (i + 2 * kFramesAhead < count) {
      keys.PrefetchSlot(frames_[i + 2 * kFramesAhead].hash);
      keys.PrefetchEntry(frames_[i + kFramesAhead].hash);
    }
    Entry& frame = frames_[i];
    if (const TextCache::Handle entry = keys.Find(frame.text(), frame.hash); entry != 0) {
      frame.location = frame.key = keys.value(entry);
    } else if (is_frame(frame.text())) {
      ++new_texts_;
      new_text_bytes_ += frame.size;
    } else {
      return i;
    }
  }
  return count;
}

void FrameBatch::LookUpLocations() {
  const PairIndex& locations = dictionary_.locations_;
  const uint32_t count = size();
  for (uint32_t i = 0; i < count; ++i) {
    if (const uint32_t ahead = i + 2 * kFramesAhead; ahead < count)
      locations.Prefetch(frames_[ahead].key, frames_[ahead].number);
    Entry& frame = frames_[i];
    frame.location = locations.Find(frame.key, frame.number);
    if (Known(i) == 0) unlocated_.push_back(i);
  }
}

void FrameBatch::Prepare(Interpreter& format) {
  for (const uint32_t index : unlocated_) {
    const Entry& frame = frames_[index];
    if (frame.key != 0 && frame.location == 0) format.PrefetchLocation(frame.key, frame.number);
  }
  const size_t new_locations = 2 * unlocated_.size();  // By its number, and by its caller.
  if (dictionary_.keys_.HasRoomFor(new_texts_, new_text_bytes_) &&
      dictionary_.locations_.HasRoomFor(new_locations))
    return;
  const std::lock_guard lock(dictionary_.growth_);
  dictionary_.keys_.Trim();
  dictionary_.keys_.Reserve(new_texts_, new_text_bytes_);
  dictionary_.locations_.Reserve(new_locations);
}

// The dictionary is asked again, since an earlier frame may have added this one since LookUp().
LocationId FrameBatch::Learn(const Entry& frame, LocationId caller, Interpreter& format) {
  TextCache& keys = dictionary_.keys_;
  uint32_t key = frame.key;
  if (key == 0) {
    TextCache::Handle entry = keys.Find(frame.text(), frame.hash);
    if (entry == 0) entry = keys.Insert(frame.text(), frame.hash, format.KeyOf(frame.text()));
    key = keys.value(entry);
  }
  if (!dictionary_.numbers_matter_) return key;

  const auto remembered = [&](uint32_t first, uint32_t second, const auto& make) {
    const LocationId known = dictionary_.locations_.Find(first, second);
    return known != 0 ? known : dictionary_.locations_.FindOrInsert(first, second, make());
  };
  const LocationId location =
      remembered(key, frame.number, [&] { return format.LocationOf(key, frame.number); });
  if ((location & kDependsOnCaller) == 0) return location;
  return remembered(location, caller,
                    [&] { return format.WhenCalledBy(caller, location & ~kDependsOnCaller); });
}

}  // namespace profconv
