#include "converters/text/scan.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "absl/strings/match.h"

namespace profconv {
namespace {

using Bytes = signed char __attribute__((vector_size(16)));
constexpr size_t kWidth = sizeof(Bytes);

Bytes Load(const char* at) {
  Bytes bytes;
  std::memcpy(&bytes, at, kWidth);
  return bytes;
}

bool Any(Bytes lanes) {
  uint64_t halves[2];
  std::memcpy(halves, &lanes, kWidth);
  return (halves[0] | halves[1]) != 0;
}

bool StartsWithEmptyLine(absl::string_view text) {
  return absl::StartsWith(text, "\n") || absl::StartsWith(text, "\r\n");
}

// Lanes where a line feed comes before another or before a carriage return.
Bytes LineEndPairs(const char* at) {
  const Bytes next = Load(at + 1);
  return (Load(at) == '\n') & ((next == '\n') | (next == '\r'));
}

}  // namespace

size_t LengthBeforeEmptyLine(absl::string_view text) {
  if (StartsWithEmptyLine(text)) return 0;
  const char* data = text.data();
  for (size_t at = 0; at < text.size();) {
    while (at + 4 * kWidth < text.size() &&
           !Any(LineEndPairs(data + at) | LineEndPairs(data + at + kWidth) |
                LineEndPairs(data + at + 2 * kWidth) | LineEndPairs(data + at + 3 * kWidth))) {
      at += 4 * kWidth;
    }
    at = std::min(text.find('\n', at), text.size() - 1) + 1;
    if (StartsWithEmptyLine(text.substr(at))) return at;
  }
  return text.size();
}

size_t CountByte(absl::string_view text, char byte) {
  size_t count = 0;
  size_t at = 0;
  while (at + kWidth <= text.size()) {
    Bytes counts{};  // A match is -1, and a lane holds up to 127 of them.
    for (int round = 0; round < 127 && at + kWidth <= text.size(); ++round, at += kWidth) {
      counts -= Load(text.data() + at) == static_cast<signed char>(byte);
    }
    for (size_t lane = 0; lane < kWidth; ++lane) count += counts[lane];
  }
  return count + std::count(text.begin() + at, text.end(), byte);
}

size_t CommonPrefixLength(absl::string_view a, absl::string_view b) {
  const size_t limit = std::min(a.size(), b.size());
  size_t length = 0;
  while (length + kWidth <= limit && !Any(Load(&a[length]) ^ Load(&b[length]))) length += kWidth;
  while (length < limit && a[length] == b[length]) ++length;
  return length;
}

size_t CommonSuffixLength(absl::string_view a, absl::string_view b) {
  const size_t limit = std::min(a.size(), b.size());
  size_t length = 0;
  while (length + kWidth <= limit &&
         !Any(Load(a.end() - length - kWidth) ^ Load(b.end() - length - kWidth))) {
    length += kWidth;
  }
  while (length < limit && a[a.size() - length - 1] == b[b.size() - length - 1]) ++length;
  return length;
}

}  // namespace profconv
