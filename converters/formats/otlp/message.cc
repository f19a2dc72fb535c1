#include "converters/formats/otlp/message.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"

namespace profconv::otlp {
namespace {

void AppendVarint(uint64_t value, std::string& out) {
  char bytes[protobuf::kMaxVarintBytes];
  out.append(bytes, protobuf::PutVarint(value, bytes));
}

void AppendFixed64(uint64_t value, std::string& out) {
  for (int shift = 0; shift < 64; shift += 8) out += static_cast<char>(value >> shift);
}

uint64_t Fixed64At(absl::string_view bytes) {
  uint64_t value = 0;
  for (size_t i = 8; i-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[i]);
  return value;
}

}  // namespace

void Message::ForEachField(absl::FunctionRef<void(const protobuf::Field&)> visit) const {
  protobuf::Field field;
  for (absl::string_view rest = bytes_; !rest.empty() && !*damaged_;) {
    if (TakeField(rest, field)) {
      if (field.type == protobuf::kFixed64) field.value = Fixed64At(field.bytes);
      visit(field);
    } else {
      *damaged_ = true;
    }
  }
}

uint64_t Message::Number(uint64_t number) const {
  uint64_t value = 0;
  ForEachField(
      [&](const protobuf::Field& field) { value = field.number == number ? field.value : value; });
  return value;
}

absl::string_view Message::Bytes(uint64_t number) const {
  absl::string_view bytes;
  ForEachField(
      [&](const protobuf::Field& field) { bytes = field.number == number ? field.bytes : bytes; });
  return bytes;
}

void Message::ForEachChild(uint64_t number, absl::FunctionRef<void(const Message&)> visit) const {
  ForEachField([&](const protobuf::Field& field) {
    if (field.number == number) visit(Holding(field.bytes));
  });
}

std::vector<uint64_t> Message::Numbers(uint64_t number) const {
  std::vector<uint64_t> values;
  const auto take = [&](uint64_t value) {
    values.push_back(value);
    return true;
  };
  ForEachField([&](const protobuf::Field& field) {
    *damaged_ |= field.number == number && !ForEachNumber(field, take);
  });
  return values;
}

std::vector<uint64_t> Message::Fixed64s(uint64_t number) const {
  std::vector<uint64_t> values;
  ForEachField([&](const protobuf::Field& field) {
    if (field.number != number) return;
    *damaged_ |= field.type == protobuf::kVarint || field.bytes.size() % 8 != 0;
    for (size_t at = 0; at + 8 <= field.bytes.size(); at += 8)
      values.push_back(Fixed64At(field.bytes.substr(at)));
  });
  return values;
}

Draft& Draft::AlwaysNumber(int number, uint64_t value) {
  AppendVarint(number << 3 | protobuf::kVarint, bytes_);
  AppendVarint(value, bytes_);
  return *this;
}

Draft& Draft::Fixed64(int number, uint64_t value) {
  AppendVarint(number << 3 | protobuf::kFixed64, bytes_);
  AppendFixed64(value, bytes_);
  return *this;
}

Draft& Draft::Bytes(int number, absl::string_view bytes) {
  protobuf::AppendBytesField(number, bytes, bytes_);
  return *this;
}

Draft& Draft::Numbers(int number, absl::Span<const uint64_t> values) {
  std::string packed;
  for (const uint64_t value : values) AppendVarint(value, packed);
  return packed.empty() ? *this : Bytes(number, packed);
}

Draft& Draft::Fixed64s(int number, absl::Span<const uint64_t> values) {
  std::string packed;
  for (const uint64_t value : values) AppendFixed64(value, packed);
  return packed.empty() ? *this : Bytes(number, packed);
}

}  // namespace profconv::otlp
