// A dump has ten times as many distinct frame lines as functions. They differ in two numbers, so
// the fast path blanks those out before it looks a line up, and its cache stays small and hot.
//
//   <tab>    7fec37af2ad7 mid+0x31 (/bin/t)      the line
//   <tab>    7fec00000000 mid+0x0 (/bin/t)       its site, with the low address 37af2ad7

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "converters/formats/perf_script/grammar.h"
#include "converters/text/lanes.h"
#include "converters/text/words.h"

namespace profconv::perf_script {

struct Site {
  absl::string_view text;
  uint32_t low_address = 0;
  size_t line_size = 0;
};

inline uint32_t HexDigitsIn(Lanes bytes) {
  return BitsOf(((bytes >= '0') & (bytes <= '9')) | ((bytes >= 'a') & (bytes <= 'f')));
}

// Eight hexadecimal digits at once. A blank has the low bits of a zero.
inline uint32_t ParseEightDigits(const char* digits) {
  uint64_t low = 0;
  std::memcpy(&low, digits, 8);
  if constexpr (std::endian::native == std::endian::little) low = __builtin_bswap64(low);
  low = (low & 0x0f0f0f0f0f0f0f0f) + 9 * (low >> 6 & 0x0101010101010101);
  low = (low | low >> 4) & 0x00ff00ff00ff00ff;
  low = (low | low >> 8) & 0x0000ffff0000ffff;
  return low | low >> 16;
}

// The site of the first line of `text`, written to `buffer`, which has room for all of `text`.
// Nothing for a line that is not laid out exactly as above, has no symbol, or is too near the end
// of the text for vectors. Such a line can be its own site.
inline std::optional<Site> SiteOf(absl::string_view text, char* buffer) {
  constexpr size_t kSymbol = 1 + kLanes + 1;
  const char* line = text.data();
  // One pass copies the line, and finds its end and its first plus.
  size_t size = 0;
  size_t plus = text.npos;
  for (size_t at = 0; size == 0; at += kStride) {
    if (at + 2 * kStride > text.size()) return std::nullopt;
    std::memcpy(buffer + at, line + at, kStride);
    const uint64_t pluses = FindInStride(line + at, '+');
    const uint64_t feeds = FindInStride(line + at, '\n');
    plus = std::min(plus, pluses != 0 ? at + std::countr_zero(pluses) : text.npos);
    if (feeds != 0) size = at + std::countr_zero(feeds) + 1;
  }
  const Lanes field = LoadLanes(line + 1);
  const uint32_t blanks = BitsOf(field == ' ');
  const uint32_t digits = HexDigitsIn(field);
  if (size < kSymbol + 4 || (blanks | digits) != 0xffff || (blanks & (blanks + 1)) != 0 ||
      digits == 0 || line[kSymbol - 1] != ' ' || line[kSymbol] <= ' ' ||
      (line[kSymbol] == '(' && line[kSymbol + 1] != 'a')) {  // "(anonymous namespace)" is a symbol.
    return std::nullopt;
  }

  Site site{{buffer, size}, ParseEightDigits(line + 9), size};
  std::memset(buffer + 9, '0', 8);
  if (plus >= size || std::memcmp(line + plus, "+0x", 3) != 0) return site;
  const size_t offset = plus + 3;
  const size_t end = offset + std::countr_one(HexDigitsIn(LoadLanes(line + offset)));
  if (end == offset || std::memcmp(line + end, " (", 2) != 0) return site;
  buffer[offset] = '0';
  for (size_t at = 0; end + at < size; at += kStride)
    std::memcpy(buffer + offset + 1 + at, line + end + at, kStride);
  site.text.remove_suffix(end - offset - 1);
  return site;
}

// Whether blanking the numbers has left the frame's names intact. It has not if what looked like an
// offset was part of a name, or if the frame is named by its address.
inline bool KeepsNames(const FrameLine& frame) {
  const auto is_touched = [](absl::string_view name) { return absl::StrContains(name, "+0x0 ("); };
  return !is_touched(frame.symbol) && !is_touched(frame.binary) && !is_touched(frame.file) &&
         !(frame.symbol.empty() && absl::StartsWith(frame.binary, "a"));
}

}  // namespace profconv::perf_script
