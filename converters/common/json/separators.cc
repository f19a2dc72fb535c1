#include "converters/common/json/separators.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "converters/text/lanes.h"

namespace profconv::json {
namespace {

uint64_t LowestBit(uint64_t bits) { return bits & -bits; }

// Finds `brace` and its square bracket, which differ only in bit 5.
uint64_t FindBrackets(const char* at, signed char brace) {
  uint64_t bits = 0;
  for (size_t i = 0; i < kStride; i += kLanes)
    bits |= uint64_t{BitsOf((LoadLanes(at + i) | 0x20) == brace)} << i;
  return bits;
}

}  // namespace

uint64_t SeparatorScan::OutsideStrings(const char* at, size_t size) {
  const uint64_t valid = ~uint64_t{0} >> (kStride - size);
  const uint64_t last = uint64_t{1} << (size - 1);
  uint64_t escaped = std::exchange(escaped_, false) ? 1 : 0;
  for (uint64_t left = FindInStride(at, '\\') & valid & ~escaped; left != 0;) {
    const uint64_t backslash = LowestBit(left);
    escaped_ = backslash == last;
    escaped |= backslash << 1;
    left &= ~(backslash | escaped);
  }
  // A byte is inside a string if an odd number of quotes lead up to it.
  uint64_t inside = FindInStride(at, '"') & ~escaped;
  for (size_t shift = 1; shift < kStride; shift *= 2) inside ^= inside << shift;
  if (in_string_) inside = ~inside;
  in_string_ = (inside & last) != 0;
  return ~inside & valid;
}

SeparatorScan::Found SeparatorScan::Next(absl::string_view text) {
  Found found;
  for (size_t start = 0; start < text.size(); start += kStride) {
    const char* at = text.data() + start;
    const uint64_t outside = OutsideStrings(at, std::min(kStride, text.size() - start));
    const uint64_t opening = FindBrackets(at, '{') & outside;
    uint64_t brackets = opening | (FindBrackets(at, '}') & outside);
    uint64_t commas = FindInStride(at, ',') & outside;
    // Each turn takes the commas before the next bracket, and then that bracket.
    for (;; brackets &= brackets - 1) {
      const uint64_t bracket = LowestBit(brackets);
      const uint64_t before = commas & (bracket - 1);
      commas &= ~before;
      if (depth_ == 0 && before != 0) {
        if (until_ == Until::kFirstSeparator) return {.stop = start + std::countr_zero(before)};
        found.last_comma = start + kStride - 1 - std::countl_zero(before);
      }
      if (bracket == 0) break;
      depth_ += (opening & bracket) != 0 ? 1 : -1;
      if (depth_ < 0) return {.stop = start + std::countr_zero(bracket)};
    }
  }
  return found;
}

}  // namespace profconv::json
