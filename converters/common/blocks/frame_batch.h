// The frames of one block of text, on their way from raw text to locations. The threads share what
// has been learnt, so each distinct frame is parsed once. As in StackBatch, they look frames up
// side by side, and the thread whose turn it is adds the new ones.
//
// A frame has a text and a number. The text stands for a key. Where numbers matter, the key and the
// number together stand for a location. Otherwise the key is the location.

#pragma once

#include <algorithm>
#include <cstdint>
#include <shared_mutex>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "converters/model/intern/pair_index.h"
#include "converters/model/intern/text_cache.h"
#include "converters/model/profile.h"

namespace profconv {

class FrameBatch {
 public:
  // A bit in a location that may have to be replaced, depending on the frame that calls it.
  static constexpr uint32_t kDependsOnCaller = 1U << 31;

  // What only the format knows. It is called in the order of the input, by one thread at a time.
  class Interpreter {
   public:
    virtual ~Interpreter() = default;
    // Not 0, and without kDependsOnCaller.
    virtual uint32_t KeyOf(absl::string_view text) = 0;
    virtual LocationId LocationOf(uint32_t key, uint32_t /*number*/) { return key; }
    virtual void PrefetchLocation(uint32_t /*key*/, uint32_t /*number*/) {}
    virtual LocationId WhenCalledBy(LocationId /*caller*/, LocationId frame) { return frame; }
  };

  // One for all threads.
  class Dictionary {
   public:
    explicit Dictionary(bool numbers_matter) : numbers_matter_(numbers_matter) {}

   private:
    friend class FrameBatch;
    static constexpr size_t kTextBytes = size_t{16} << 20;

    const bool numbers_matter_;
    std::shared_mutex growth_;  // Held in common to look up, and alone to make room.
    TextCache keys_{kTextBytes};
    // From a key and a number, or from a location with kDependsOnCaller and its caller.
    PairIndex locations_;
  };

  explicit FrameBatch(Dictionary& dictionary) : dictionary_(dictionary) {}

  void Clear() { frames_.clear(); }
  uint32_t size() const { return frames_.size(); }

  // `text` must last until the block is committed.
  void Add(absl::string_view text, uint32_t number = 0) {
    Entry& frame = frames_.emplace_back();
    frame.start = text.data();
    frame.size = text.size();
    frame.number = number;
  }
  // Turns the frames from `first` on around, for a stack that was added from its leaf.
  void Reverse(uint32_t first) { std::reverse(frames_.begin() + first, frames_.end()); }

  // Looks all frames up, beside other threads. Text that is not known yet is shown to `is_frame`.
  // Returns how many frames come before the first to which that says no.
  uint32_t LookUp(absl::FunctionRef<bool(absl::string_view)> is_frame);

  // What LookUp() has found for a frame, or 0.
  LocationId Known(uint32_t index) const {
    const LocationId location = frames_[index].location;
    return (location & kDependsOnCaller) == 0 ? location : 0;
  }

  // For the thread whose turn it is: Prepare() once, and then Locate() for any frames.
  void Prepare(Interpreter& format);
  LocationId Locate(uint32_t index, StackId caller, const Profile& profile, Interpreter& format) {
    const LocationId known = Known(index);
    return known != 0 ? known : Learn(frames_[index], profile.leaf(caller), format);
  }

 private:
  struct Entry {
    absl::string_view text() const { return {start, size}; }

    const char* start = nullptr;
    uint32_t size = 0;
    uint32_t number = 0;
    uint32_t hash = 0;
    uint32_t key = 0;
    LocationId location = 0;
  };

  uint32_t LookUpKeys(absl::FunctionRef<bool(absl::string_view)> is_frame);
  void LookUpLocations();
  LocationId Learn(const Entry& frame, LocationId caller, Interpreter& format);

  Dictionary& dictionary_;
  std::vector<Entry> frames_;
  // At most what the block adds to the dictionary.
  size_t new_texts_ = 0;
  size_t new_text_bytes_ = 0;
  std::vector<uint32_t> unlocated_;  // The frames for which Known() is 0, if numbers matter.
};

}  // namespace profconv
