#include "converters/base/escape.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace profconv {
namespace {

constexpr size_t kQuotedBytes = 72;

// The length of the well-formed character that `bytes` starts with, or 0.
size_t CharacterLength(absl::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (bytes.size() < length) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; ++i) {
    const auto next = static_cast<uint8_t>(bytes[i]);
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return overlong || surrogate || code > 0x10ffff ? 0 : length;
}

// The C0 and C1 controls, and DEL.
bool IsControl(absl::string_view character) {
  const auto lead = static_cast<uint8_t>(character[0]);
  return lead < 0x20 || lead == 0x7f || (lead == 0xc2 && static_cast<uint8_t>(character[1]) < 0xa0);
}

size_t PlainPrefix(absl::string_view bytes) {
  size_t size = 0;
  while (size < bytes.size() && bytes[size] >= ' ' && bytes[size] <= '~') ++size;
  return size;
}

std::string EscapeBytes(absl::string_view bytes, bool controls, bool invalid) {
  std::string out;
  while (true) {
    const size_t plain = PlainPrefix(bytes);
    out.append(bytes.data(), plain);
    bytes.remove_prefix(plain);
    if (bytes.empty()) return out;
    const size_t length = CharacterLength(bytes);
    const absl::string_view character = bytes.substr(0, length == 0 ? 1 : length);
    if (length == 0 ? invalid : controls && IsControl(character)) {
      for (const char byte : character) {
        absl::StrAppend(&out, "\\x", absl::Hex(static_cast<uint8_t>(byte), absl::kZeroPad2));
      }
    } else {
      absl::StrAppend(&out, character);
    }
    bytes.remove_prefix(character.size());
  }
}

}  // namespace

std::string OneLine(absl::string_view bytes) {
  return EscapeBytes(bytes, /*controls=*/true, /*invalid=*/false);
}

std::string ValidUtf8(absl::string_view bytes) {
  return EscapeBytes(bytes, /*controls=*/false, /*invalid=*/true);
}

std::string Printable(absl::string_view bytes) {
  return EscapeBytes(bytes, /*controls=*/true, /*invalid=*/true);
}

std::string Quoted(absl::string_view bytes) {
  size_t size = std::min(bytes.size(), kQuotedBytes);
  // The cut does not go through a character, which has at most three bytes after its first.
  while (size < bytes.size() && size + 3 > kQuotedBytes && (bytes[size] & 0xc0) == 0x80) --size;
  return absl::StrCat("'", Printable(bytes.substr(0, size)), size < bytes.size() ? "...'" : "'");
}

std::string JsonString(absl::string_view bytes) {
  std::string out = "\"";
  for (const char c : ValidUtf8(bytes)) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte < 0x20 || byte == 0x7f) {
      absl::StrAppend(&out, "\\u", absl::Hex(byte, absl::kZeroPad4));
      continue;
    }
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out += '"';
}

void AppendUtf8(char32_t code_point, std::string& out) {
  if (code_point < 0x80) {
    out += static_cast<char>(code_point);
    return;
  }
  const int more = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  out += static_cast<char>(0xff80U >> more | code_point >> (6 * more));
  for (int i = more - 1; i >= 0; --i)
    out += static_cast<char>(0x80 | (code_point >> (6 * i) & 0x3f));
}

}  // namespace profconv
