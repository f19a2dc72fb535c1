// The part of a JSON text that a Stream holds: what has been read from the input and not yet taken.

#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/common/json/parser.h"

namespace profconv::json {

// One byte before text() and 64 bytes after it may be read and written.
class Window {
 public:
  // How much is read at once. The text and its parsed form then fit in a processor's cache.
  static constexpr size_t kStepBytes = size_t{128} << 10;

  Window(Input& input, MemoryBudget& memory) : input_(input), charge_(&memory) {}

  absl::string_view text() const { return {&buffer_[start_], end_ - start_}; }
  char* mutable_text() { return &buffer_[start_]; }
  void Drop(size_t size) { start_ += size; }
  // How many bytes have been dropped in all.
  uint64_t offset() const { return discarded_ + start_ - 1; }
  Place PlaceOf(size_t offset_in_text);

  // Makes text() longer. False at the end of the input, and after a failure.
  bool Extend();
  // Drops white space. False if no text follows it.
  bool SkipBlanks();

  // The first failure to read or to parse.
  const absl::Status& failure() const { return failure_; }
  // Records `error`, unless it only follows from an earlier failure. Returns failure().
  absl::Status Fail(const absl::Status& error) {
    failure_.Update(error);
    return failure_;
  }

 private:
  static constexpr size_t kPadding = 128;

  Input& input_;
  MemoryCharge charge_;
  std::string buffer_ = std::string(1 + kPadding, ' ');
  size_t start_ = 1;
  size_t end_ = 1;
  uint64_t discarded_ = 0;  // The bytes of the input that came before buffer_[1].
  Place place_;             // Of buffer_[placed_], which is at or before start_.
  size_t placed_ = 1;
  bool ended_ = false;
  absl::Status failure_;
};

}  // namespace profconv::json
