// Reads the numbers of a JFR file from memory.

#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"

namespace profconv::jfr {

// A read past the end gives 0 and makes ok() false for good, so a record needs one check.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(absl::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  bool ok() const { return ok_; }
  size_t left() const { return end_ - at_; }
  void Fail() {
    ok_ = false;
    at_ = end_;
  }

  uint8_t Byte() {
    if (at_ != end_) return static_cast<uint8_t>(*at_++);
    ok_ = false;
    return 0;
  }

  // Seven bits to a byte, lowest first. A ninth byte has eight.
  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
      const uint64_t byte = Byte();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    return value | uint64_t{Byte()} << 56;
  }

  // The number of the items that follow, each of which takes at least one byte.
  size_t Count() {
    const uint64_t count = Varint();
    if (count <= left()) return count;
    Fail();
    return 0;
  }

  uint64_t BigEndian(int size) {
    uint64_t value = 0;
    for (int i = 0; i < size; ++i) value = value << 8 | Byte();
    return value;
  }

  absl::string_view Bytes(size_t size) {
    if (size > left()) {
      Fail();
      return {};
    }
    at_ += size;
    return {at_ - size, size};
  }

 private:
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  bool ok_ = true;
};

}  // namespace profconv::jfr
