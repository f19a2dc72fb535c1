#include "converters/text/scan.h"

#include <algorithm>
#include <bit>

#include "converters/text/lanes.h"

namespace profconv {
namespace {

constexpr size_t kStride = 4 * kLanes;

uint64_t LineFeedsAt(const char* at) {
  uint64_t bits = 0;
  for (size_t i = 0; i < kStride; i += kLanes)
    bits |= uint64_t{BitsOf(LoadLanes(at + i) == '\n')} << i;
  return bits;
}

uint16_t DifferingLanes(const char* a, const char* b) {
  return ~BitsOf(LoadLanes(a) == LoadLanes(b));
}

}  // namespace

void LineIndex::Build(absl::string_view block) {
  // Room for a block of nothing but line ends. Pages that are not touched cost nothing.
  if (capacity_ < block.size() + 4) starts_.reset(new uint32_t[capacity_ = 2 * block.size() + 4]);
  data_ = block.data();
  uint32_t* out = starts_.get();
  *out++ = 0;
  uint32_t at = 0;
  for (; at + kStride <= block.size(); at += kStride) {
    uint64_t bits = LineFeedsAt(block.data() + at);
    // Most strides have up to two. Storing two regardless spares a branch that cannot be predicted.
    for (int i = 0; i < 2; ++i) {
      *out = at + 1 + std::countr_zero(bits | uint64_t{1} << 63);
      out += bits != 0 ? 1 : 0;
      bits &= bits - 1;
    }
    for (; bits != 0; bits &= bits - 1) *out++ = at + 1 + std::countr_zero(bits);
  }
  for (; at < block.size(); ++at) {
    if (block[at] == '\n') *out++ = at + 1;
  }
  size_ = out - starts_.get() - 1;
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
