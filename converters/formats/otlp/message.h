// Reads and writes the fields of one message, in the wire format.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "converters/common/protobuf/wire.h"

namespace profconv::otlp {

// Damage is noted in a flag that all messages of a file share, and ends the message's fields.
class Message {
 public:
  Message(absl::string_view bytes, bool& damaged) : bytes_(bytes), damaged_(&damaged) {}

  bool empty() const { return bytes_.empty(); }
  void ForEachField(absl::FunctionRef<void(const protobuf::Field&)> visit) const;
  // A field that is absent is 0 or empty.
  uint64_t Number(uint64_t number) const;
  absl::string_view Bytes(uint64_t number) const;
  Message Child(uint64_t number) const { return Holding(Bytes(number)); }
  Message Holding(absl::string_view bytes) const { return {bytes, *damaged_}; }
  void ForEachChild(uint64_t number, absl::FunctionRef<void(const Message&)> visit) const;
  // Of a repeated field, packed or not.
  std::vector<uint64_t> Numbers(uint64_t number) const;
  std::vector<uint64_t> Fixed64s(uint64_t number) const;

 private:
  absl::string_view bytes_;
  bool* damaged_;
};

class Draft {
 public:
  // As in proto3, 0 is left out.
  Draft& Number(int number, uint64_t value) {
    return value != 0 ? AlwaysNumber(number, value) : *this;
  }
  Draft& AlwaysNumber(int number, uint64_t value);
  Draft& Fixed64(int number, uint64_t value);
  Draft& Bytes(int number, absl::string_view bytes);
  Draft& Child(int number, const Draft& child) { return Bytes(number, child.bytes_); }
  Draft& Numbers(int number, absl::Span<const uint64_t> values);
  Draft& Fixed64s(int number, absl::Span<const uint64_t> values);

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

}  // namespace profconv::otlp
