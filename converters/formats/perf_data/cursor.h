// Reads the fields of a structure in the byte order of the machine that recorded it.

#pragma once

#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"

namespace profconv::perf_data {

// A read past the end gives zero or nothing, and so does each later one. Check ok() after the last.
class Cursor {
 public:
  Cursor(absl::string_view bytes, bool swapped) : rest_(bytes), swapped_(swapped) {}

  bool ok() const { return ok_; }
  bool swapped() const { return swapped_; }
  absl::string_view rest() const { return rest_; }

  uint16_t U16() { return swapped_ ? __builtin_bswap16(Take<uint16_t>()) : Take<uint16_t>(); }
  uint32_t U32() { return swapped_ ? __builtin_bswap32(Take<uint32_t>()) : Take<uint32_t>(); }
  uint64_t U64() { return swapped_ ? __builtin_bswap64(Take<uint64_t>()) : Take<uint64_t>(); }

  absl::string_view Bytes(uint64_t size) {
    if (size > rest_.size()) {
      ok_ = false;
      return rest_ = {};
    }
    const absl::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }
  // An array of `count` items, each of `words` 64-bit words.
  absl::string_view Words(uint64_t count, uint64_t words = 1) {
    return Bytes(count > rest_.size() ? UINT64_MAX : count * words * 8);
  }
  // A text that is padded with zeros to `size` bytes, or to the end.
  absl::string_view Text(uint64_t size) {
    const absl::string_view bytes = Bytes(size);
    return bytes.substr(0, bytes.find('\0'));
  }
  absl::string_view Text() { return Text(rest_.size()); }
  // The same after its size.
  absl::string_view SizedText() { return Text(U32()); }

 private:
  template <typename Number>
  Number Take() {
    Number number = 0;
    const absl::string_view bytes = Bytes(sizeof number);
    if (!bytes.empty()) std::memcpy(&number, bytes.data(), sizeof number);
    return number;
  }

  absl::string_view rest_;
  bool swapped_;
  bool ok_ = true;
};

}  // namespace profconv::perf_data
