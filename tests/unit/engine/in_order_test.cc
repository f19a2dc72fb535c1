#include "converters/base/in_order.h"

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

namespace profconv::test {
namespace {

TEST(RunInOrder, ConcludesInOrderAndStaysInsideTheWindow) {
  for (const int threads : {1, 2, 8}) {
    for (const size_t window : {1, 3, 100}) {
      std::vector<size_t> concluded;
      std::atomic<size_t> open = 0;
      RunInOrder(500, threads, window, [&](size_t task) -> CommitStep {
        EXPECT_LE(++open, window);
        if (task % 3 == 0) std::this_thread::yield();
        return [&, task] {
          concluded.push_back(task);
          --open;
          return true;
        };
      });
      std::vector<size_t> expected(500);
      std::iota(expected.begin(), expected.end(), 0);
      EXPECT_EQ(concluded, expected);
    }
  }
}

TEST(RunInOrder, StopsWhenAConclusionSaysSo) {
  size_t last = 0;
  std::atomic<size_t> started = 0;
  RunInOrder(1000, 4, 5, [&](size_t task) -> CommitStep {
    ++started;
    return [&, task] { return (last = task) < 10; };
  });
  EXPECT_EQ(last, 10);
  EXPECT_LE(started, 15);
}

TEST(RunInOrder, PassesAnExceptionOn) {
  const auto run = [](size_t task) -> CommitStep {
    if (task == 7) throw std::length_error("seven");
    return [] { return true; };
  };
  EXPECT_THROW(RunInOrder(1000, 4, 2, run), std::length_error);
}

}  // namespace
}  // namespace profconv::test
