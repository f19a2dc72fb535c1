// Encodes a message field by field, with the bytes that generated code would give. It is for the
// rows of large tables, where an object for each would take most of the time and the memory.

#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

#include "absl/strings/string_view.h"
#include "converters/common/protobuf/wire.h"

namespace profconv::protobuf {

// Writes a varint that ends at `end`, and returns its start. It has no branch, since the lengths of
// ids are as good as random. It may overwrite the eight bytes before `end`.
inline char* PutIdBefore(uint32_t number, char* end) {
  const uint64_t id = number;
  const int last = static_cast<int>((std::bit_width(id | 1) - 1) / 7);
  const uint64_t groups = (id & 0x7f) | (id << 1 & 0x7f00) | (id << 2 & 0x7f0000) |
                          (id << 3 & 0x7f000000) | (id << 4 & 0x7f00000000);
  uint64_t word = (groups | (0x80808080 & ((uint64_t{1} << (8 * last)) - 1))) << (56 - 8 * last);
  if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
  std::memcpy(end - sizeof word, &word, sizeof word);
  return end - last - 1;
}

class Encoder {
 public:
  [[gnu::always_inline]] void AddVarint(uint64_t value) {
    size_ = PutVarint(value, Room(kMaxVarintBytes)) - bytes_.data();
  }

  // As in proto3, a field that is 0 is left out.
  void AddField(int number, uint64_t value) {
    if (value == 0) return;
    AddVarint(number << 3 | kVarint);
    AddVarint(value);
  }

  void AddRaw(absl::string_view bytes) { size_ += bytes.copy(Room(bytes.size()), bytes.size()); }

  void AddBytes(int number, absl::string_view bytes) {
    AddVarint(number << 3 | kBytes);
    AddVarint(bytes.size());
    AddRaw(bytes);
  }

  // Starts a field that holds a message or packed numbers. The result is for Close().
  size_t Open(int number) {
    AddVarint(number << 3 | kBytes);
    AddVarint(0);
    return size_;
  }

  void Close(size_t start) {
    const size_t length = size_ - start;
    // Open() has left one byte for the length.
    if (const size_t more = (std::bit_width(length | 1) - 1) / 7; more > 0) {
      Room(more);
      std::memmove(&bytes_[start + more], &bytes_[start], length);
      size_ += more;
    }
    PutVarint(length, &bytes_[start - 1]);
  }

  // Appends all that was added to `out`, and starts again.
  void MoveTo(std::string& out) {
    out.append(bytes_.data(), size_);
    size_ = 0;
  }

 private:
  // Where the next bytes go, with room for `more` of them.
  char* Room(size_t more) {
    if (size_ + more > bytes_.size()) Grow(more);
    return bytes_.data() + size_;
  }

  [[gnu::noinline]] void Grow(size_t more) { bytes_.resize(2 * (size_ + more)); }

  std::string bytes_;
  size_t size_ = 0;
};

}  // namespace profconv::protobuf
