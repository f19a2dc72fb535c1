// Seeded choices for property tests. They are the same with every standard library.

#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace profconv::test {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // From `low` to `high`, both included.
  int Between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool OneIn(int count) { return Between(1, count) == 1; }

  template <typename Choices>
  const auto& Pick(const Choices& choices) {
    return choices[Between(0, static_cast<int>(std::size(choices)) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace profconv::test
