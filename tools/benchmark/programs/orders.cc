// `orders SECONDS` burns that much CPU time as an optimised C++ service does: in stacks about
// twenty frames deep, with inlined templates, the allocator and the C library at their leaves.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <map>
#include <string>
#include <vector>

namespace service {

uint64_t Next(uint64_t seed) { return seed * 6364136223846793005U + 1442695040888963407U; }

[[gnu::noinline]] uint64_t RankPrices(uint64_t seed) {
  std::vector<uint32_t> prices(256);
  for (uint32_t& price : prices) price = (seed = Next(seed)) >> 40;
  std::sort(prices.begin(), prices.end());
  return seed + prices[0];
}

[[gnu::noinline]] uint64_t CountCustomers(uint64_t seed) {
  std::map<std::string, int> visits;
  for (int i = 0; i < 48; ++i)
    ++visits["the customer with the number " + std::to_string((seed = Next(seed)) >> 58)];
  return seed + visits.size();
}

// Each layer has two calls of the next, so that there are many distinct stacks.
template <int kLayer>
[[gnu::noinline]] uint64_t Handle(uint64_t seed) {
  seed = Next(seed);
  if constexpr (kLayer <= 0) {
    return Next(seed >> 63 != 0 ? RankPrices(seed) : CountCustomers(seed));
  } else {
    return Next(seed >> 61 == 0 ? Handle<kLayer - 2>(seed) : Handle<kLayer - 1>(seed));
  }
}

}  // namespace service

int main(int count, char** arguments) {
  if (count != 2) return 2;
  uint64_t seed = 1;
  while (std::clock() < std::atof(arguments[1]) * CLOCKS_PER_SEC) {
    for (int i = 0; i < 100; ++i) seed = service::Handle<16>(seed);
  }
  return seed == 0 ? 1 : 0;
}
