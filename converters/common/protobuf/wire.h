// Just enough of Protocol Buffers' wire format to code samples in place, which is some times faster
// than a generated message for each.

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv::protobuf {

enum WireType : uint32_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

inline bool TakeLongVarint(absl::string_view& bytes, uint64_t& value) {
  value = 0;
  for (size_t i = 0; i < bytes.size() && i < 10; ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    value |= uint64_t{byte & 0x7fU} << (7 * i);
    if (byte < 0x80) {
      bytes.remove_prefix(i + 1);
      return true;
    }
  }
  return false;
}

[[gnu::always_inline]] inline bool TakeVarint(absl::string_view& bytes, uint64_t& value) {
  if (std::endian::native == std::endian::little && bytes.size() >= 4) {
    // Up to four bytes without a branch, since the lengths of ids are as good as random.
    uint32_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof word);
    if (const uint32_t ends = ~word & 0x80808080; ends != 0) {
      word &= ends ^ (ends - 1);
      value =
          (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000) | (word >> 3 & 0xfe00000);
      bytes.remove_prefix(std::countr_zero(ends) / 8 + 1);
      return true;
    }
  }
  return TakeLongVarint(bytes, value);
}

// The same for a tag or a length, which nearly always has one byte.
[[gnu::always_inline]] inline bool TakeSmallVarint(absl::string_view& bytes, uint64_t& value) {
  if (bytes.empty() || static_cast<uint8_t>(bytes[0]) >= 0x80) return TakeLongVarint(bytes, value);
  value = static_cast<uint8_t>(bytes[0]);
  bytes.remove_prefix(1);
  return true;
}

struct Field {
  uint64_t number = 0;
  uint32_t type = kVarint;
  uint64_t value = 0;       // Of a varint.
  absl::string_view bytes;  // Of the other types.
};

// False, with `message` left anywhere, if no whole field comes next.
[[gnu::always_inline]] inline bool TakeField(absl::string_view& message, Field& field) {
  uint64_t tag = 0;
  if (!TakeSmallVarint(message, tag) || tag < 8) return false;
  field = {.number = tag >> 3, .type = static_cast<uint32_t>(tag & 7)};
  if (field.type == kVarint) return TakeVarint(message, field.value);
  uint64_t size = field.type == kFixed64 ? 8 : 4;
  if (field.type == kBytes ? !TakeSmallVarint(message, size)
                           : field.type != kFixed64 && field.type != kFixed32) {
    return false;
  }
  if (size > message.size()) return false;
  field.bytes = message.substr(0, size);
  message.remove_prefix(size);
  return true;
}

// Calls `take` for each number of a repeated field, packed or not, until it says false.
template <typename Take>
bool ForEachNumber(const Field& field, const Take& take) {
  if (field.type != kBytes) return field.type == kVarint && take(field.value);
  uint64_t value = 0;
  for (absl::string_view rest = field.bytes; !rest.empty();) {
    if (!TakeVarint(rest, value) || !take(value)) return false;
  }
  return true;
}

// The varint fields of a message whose field numbers go up to kLast. One that is absent is 0.
template <int kLast>
class Numbers {
 public:
  // False if the message is damaged. Messages inside it that have the field number `nested` are
  // appended to `messages`.
  bool Read(absl::string_view message, uint64_t nested = 0,
            std::vector<absl::string_view>* messages = nullptr) {
    for (Field field; !message.empty();) {
      if (!TakeField(message, field)) return false;
      if (field.type == kVarint && field.number <= kLast) values_[field.number - 1] = field.value;
      if (messages != nullptr && field.type == kBytes && field.number == nested)
        messages->push_back(field.bytes);
    }
    return true;
  }

  uint64_t operator[](int number) const { return values_[number - 1]; }

 private:
  std::array<uint64_t, kLast> values_{};
};

// At most how much memory a message takes once it is parsed. `strings` is the number of its field
// of strings. In any other field, two bytes can stand for a whole object.
inline uint64_t ParsedSizeBound(absl::string_view message, uint64_t strings) {
  constexpr uint64_t kObjectBytes = 80;
  uint64_t size = 0;
  for (Field field; TakeField(message, field);)
    size += kObjectBytes + field.bytes.size() * (field.number == strings ? 1 : kObjectBytes / 2);
  return size;
}

inline constexpr size_t kMaxVarintBytes = 10;

// Returns the end of what it wrote.
inline char* PutVarint(uint64_t value, char* out) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline void AppendBytesField(int number, absl::string_view bytes, std::string& out) {
  char header[2 * kMaxVarintBytes];
  out.append(header, PutVarint(bytes.size(), PutVarint(number << 3 | kBytes, header)));
  out.append(bytes.data(), bytes.size());
}

}  // namespace profconv::protobuf
