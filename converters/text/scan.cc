#include "converters/text/scan.h"

#include <algorithm>
#include <bit>

#include "converters/text/lanes.h"

namespace profconv {
namespace {

uint64_t LineFeedsFrom(absl::string_view text, size_t at) {
  if (at + kStride <= text.size()) return FindInStride(text.data() + at, '\n');
  char rest[kStride] = {};
  text.copy(rest, kStride, at);
  return FindInStride(rest, '\n');
}

// std::popcount is a call, on processors that may lack the instruction.
uint32_t CountBits(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

uint16_t DifferingLanes(const char* a, const char* b) {
  return ~BitsOf(LoadLanes(a) == LoadLanes(b));
}

}  // namespace

LineSpan LinesBeforeShortOne(absl::string_view text) {
  uint32_t lines = 0;
  uint64_t before = 0;
  for (size_t at = 0; at < text.size(); at += kStride) {
    const uint64_t feeds = LineFeedsFrom(text, at);
    const uint64_t after_one = feeds << 1 | before >> 63;
    const uint64_t stops = feeds & (after_one | feeds << 2 | before >> 62);
    if (stops != 0) {
      const int stop = std::countr_zero(stops);
      return {at + stop - (~after_one >> stop & 1), lines + CountBits(feeds << 1 << (63 - stop))};
    }
    lines += CountBits(feeds);
    before = feeds;
  }
  return {text.size(), lines};
}

size_t CommonPrefixLength(absl::string_view a, absl::string_view b) {
  const size_t limit = std::min(a.size(), b.size());
  size_t length = 0;
  for (; length + kLanes <= limit; length += kLanes) {
    const uint16_t differing = DifferingLanes(&a[length], &b[length]);
    if (differing != 0) return length + std::countr_zero(differing);
  }
  while (length < limit && a[length] == b[length]) ++length;
  return length;
}

size_t CommonSuffixLength(absl::string_view a, absl::string_view b) {
  const size_t limit = std::min(a.size(), b.size());
  size_t length = 0;
  for (; length + kLanes <= limit; length += kLanes) {
    const uint16_t differing = DifferingLanes(a.end() - length - kLanes, b.end() - length - kLanes);
    if (differing != 0) return length + std::countl_zero(differing);
  }
  while (length < limit && a[a.size() - length - 1] == b[b.size() - length - 1]) ++length;
  return length;
}

}  // namespace profconv
