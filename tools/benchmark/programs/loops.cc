// A program with few distinct stacks, to be run under perf for some seconds.

#include <cstdint>

namespace service {

uint64_t Checksum(uint64_t seed) {
  for (int i = 0; i < 20000; ++i) seed = seed * 6364136223846793005U + 1;
  return seed;
}

template <int kDepth>
uint64_t Decode(uint64_t seed);

template <int kDepth>
uint64_t Route(uint64_t seed) {
  if constexpr (kDepth == 0) {
    return Checksum(seed);
  } else {
    return (seed >> (50 + kDepth) & 1) != 0 ? Route<kDepth - 1>(seed) : Decode<kDepth - 1>(seed);
  }
}

template <int kDepth>
uint64_t Decode(uint64_t seed) {
  return Route<kDepth>(seed) + 1;
}

}  // namespace service

int main() {
  uint64_t seed = 1;
  for (int i = 0; i < 100000; ++i) seed = service::Route<6>(seed);
  return seed == 0 ? 1 : 0;
}
