// Bounds the time that a small compressed file can take, by bounding what it unpacks to.

#pragma once

#include <algorithm>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"

namespace profconv {

class ExpansionLimit {
 public:
  // Call these as a decoder uses and produces bytes. With several layers of compression, only the
  // outermost grants, and each counts.
  void Grant(size_t packed_bytes) { room_ += packed_bytes * kUnpackedPerPackedByte; }
  absl::Status Count(absl::string_view unpacked) {
    used_ += unpacked.size() + kBytesPerLineEnd * CountLineEnds(unpacked);
    if (used_ <= room_) return absl::OkStatus();
    return InputError(absl::StrCat("the input unpacks to more than ", kUnpackedPerPackedByte,
                                   " times its size; to read a valid file, decompress it first"));
  }

 private:
  static uint64_t CountLineEnds(absl::string_view text) {
    // A count of one byte lets the compiler take a whole vector of bytes in each step.
    constexpr size_t kStep = 224;
    uint64_t count = 0;
    for (; text.size() >= kStep; text.remove_prefix(kStep)) {
      uint8_t in_step = 0;
      for (size_t i = 0; i < kStep; ++i) in_step += text[i] == '\n' ? 1 : 0;
      count += in_step;
    }
    return count + std::count(text.begin(), text.end(), '\n');
  }

  uint64_t room_ = kUnpackedBytes;
  uint64_t used_ = 0;
};

}  // namespace profconv
