// The frames of one block of text, on their way from raw text to ids. The threads share what they
// have learnt, so each distinct text is parsed once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "converters/model/intern/shared_frames.h"
#include "converters/model/intern/text_cache.h"

namespace profconv {

class FrameBatch {
 public:
  // From raw text to its frame. One for all threads.
  struct Dictionary : Sharded<TextCache> {
    Dictionary() : Sharded(TextCache((size_t{16} << 20) / kShards)) {}
  };
  // Gives the frame of a text, or 0 if the text is out of the ordinary.
  using Parse = absl::FunctionRef<SharedFrames::Id(absl::string_view text)>;

  FrameBatch(Dictionary& dictionary, SharedFrames& frames) : texts_(dictionary), lane_(frames) {}

  SharedFrames::Lane& lane() { return lane_; }
  void Clear() { entries_.clear(); }
  uint32_t size() const { return entries_.size(); }

  // `text` must last until LookUp(). A caller that passes the low 32 bits of the address as
  // `low_address` must have zeroed them in the text.
  void Add(absl::string_view text, uint32_t low_address = 0) {
    Entry& frame = entries_.emplace_back();
    frame.start = text.data();
    frame.size = text.size();
    frame.low_address = low_address;
  }
  // Turns the frames from `first` on around, for a stack that was added from its leaf.
  void Reverse(uint32_t first) { std::reverse(entries_.begin() + first, entries_.end()); }

  // The ids of the frames, up to the first that is out of the ordinary.
  absl::Span<SharedFrames::Id> LookUp(Parse parse, bool with_addresses);

 private:
  struct Entry {
    absl::string_view text() const { return {start, size}; }

    const char* start = nullptr;
    uint32_t size = 0;
    uint32_t low_address = 0;
  };

  void LookUpTexts(Parse parse);
  void LookUpAddresses();

  Dictionary::View texts_;
  SharedFrames::Lane lane_;
  std::vector<Entry> entries_;
  std::vector<SharedFrames::Id> ids_;
};

}  // namespace profconv
