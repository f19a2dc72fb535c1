// Sixteen bytes at a time, in the compiler's portable vectors: SSE2, NEON, or plain code.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"

#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace profconv {

using Lanes = signed char __attribute__((vector_size(16)));
inline constexpr size_t kLanes = sizeof(Lanes);

inline Lanes LoadLanes(const char* at) {
  Lanes lanes;
  std::memcpy(&lanes, at, kLanes);
  return lanes;
}

// Bit i tells lane i of a comparison.
inline uint32_t BitsOf(Lanes comparison) {
#ifdef __SSE2__
  return _mm_movemask_epi8(reinterpret_cast<__m128i>(comparison));
#elif defined(__aarch64__)
  const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  const uint8x16_t bits = vandq_u8(reinterpret_cast<uint8x16_t>(comparison), weights);
  return vaddv_u8(vget_low_u8(bits)) | uint32_t{vaddv_u8(vget_high_u8(bits))} << 8;
#else
  uint32_t bits = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) bits |= comparison[lane] & (1U << lane);
  return bits;
#endif
}

// Whether `test` holds for any byte. It must take a signed char as well as Lanes.
template <typename Test>
bool AnyByte(absl::string_view text, const Test& test) {
  if (text.size() < kLanes)
    return std::any_of(text.begin(), text.end(), [&](signed char c) { return test(c) != 0; });
  Lanes found = test(LoadLanes(text.end() - kLanes));
  for (size_t at = 0; at + kLanes < text.size(); at += kLanes) found |= test(LoadLanes(&text[at]));
  return BitsOf(found) != 0;
}

inline constexpr size_t kStride = 4 * kLanes;

// Bit i tells whether byte i of a stride is `wanted`.
inline uint64_t FindInStride(const char* at, signed char wanted) {
  uint64_t bits = 0;
  for (size_t i = 0; i < kStride; i += kLanes)
    bits |= uint64_t{BitsOf(LoadLanes(at + i) == wanted)} << i;
  return bits;
}

}  // namespace profconv
