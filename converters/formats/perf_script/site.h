// A dump has ten times as many distinct frame lines as functions. They differ in two numbers, so
// the fast path blanks those out before it looks a line up, and its cache stays small and hot.
//
//   <tab>    7fec37af2ad7 mid+0x31 (/bin/t)      the line
//   <tab>    7fec00000000 mid+0x0 (/bin/t)       its site, with the low address 37af2ad7

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "converters/formats/perf_script/grammar.h"
#include "converters/text/lanes.h"
#include "converters/text/words.h"

namespace profconv::perf_script {

struct Site {
  absl::string_view text;
  uint32_t low_address = 0;
};

using SiteBuffer = std::array<char, 1024>;

// A line that is not laid out exactly as above, or has no symbol, is its own site.
inline Site SiteOf(absl::string_view line, SiteBuffer& buffer) {
  constexpr size_t kSymbol = 1 + kLanes + 1;
  if (line.size() < kSymbol + 4 || line.size() > buffer.size() || line[kSymbol - 1] != ' ' ||
      line[kSymbol] <= ' ' ||
      (line[kSymbol] == '(' && line[kSymbol + 1] != 'a')) {  // "(anonymous namespace)" is a symbol.
    return {line};
  }
  const Lanes field = LoadLanes(&line[1]);
  const uint32_t blanks = BitsOf(field == ' ');
  const uint32_t digits =
      BitsOf(((field >= '0') & (field <= '9')) | ((field >= 'a') & (field <= 'f')));
  if ((blanks | digits) != 0xffff || (blanks & (blanks + 1)) != 0 || digits == 0) return {line};

  // Eight hexadecimal digits at once. A blank has the low bits of a zero.
  uint64_t low = 0;
  std::memcpy(&low, &line[9], 8);
  if constexpr (std::endian::native == std::endian::little) low = __builtin_bswap64(low);
  low = (low & 0x0f0f0f0f0f0f0f0f) + 9 * (low >> 6 & 0x0101010101010101);
  low = (low | low >> 4) & 0x00ff00ff00ff00ff;
  low = (low | low >> 8) & 0x0000ffff0000ffff;
  low = low | low >> 16;

  size_t size = line.size();
  std::memcpy(buffer.data(), line.data(), size);
  std::memset(&buffer[9], '0', 8);
  const void* plus = std::memchr(&line[kSymbol], '+', size - kSymbol);
  const size_t offset = plus != nullptr ? static_cast<const char*>(plus) - line.data() : size;
  if (offset + 4 < size && std::memcmp(plus, "+0x", 3) == 0 && IsHexDigit(line[offset + 3])) {
    size_t end = offset + 4;
    while (IsHexDigit(line[end])) ++end;  // The line ends in a line feed.
    if (line[end] == ' ' && line[end + 1] == '(') {
      buffer[offset + 3] = '0';
      std::memcpy(&buffer[offset + 4], &line[end], size - end);
      size -= end - (offset + 4);
    }
  }
  return {{buffer.data(), size}, static_cast<uint32_t>(low)};
}

// Whether the frame of a site is that of every line which has this site. It is not if what looked
// like an offset was part of a name, or if the name would be the address.
inline bool KeepsNames(const FrameLine& frame) {
  const auto is_touched = [](absl::string_view name) { return absl::StrContains(name, "+0x0 ("); };
  return !is_touched(frame.symbol) && !is_touched(frame.binary) && !is_touched(frame.file) &&
         !(frame.symbol.empty() && absl::StartsWith(frame.binary, "a"));
}

}  // namespace profconv::perf_script
