#pragma once

#include <atomic>
#include <cstdint>

#include "converters/base/brief_mutex.h"

namespace profconv {

// Lets threads through one at a time, in the order of their tickets: 0, 1, 2...
class Turnstile {
 public:
  void WaitFor(uint32_t ticket) const {
    // A turn lasts some tens of microseconds, which is less than it takes to sleep and wake.
    for (int spins = 0;; ++spins) {
      const uint32_t turn = turn_.load(std::memory_order_acquire);
      if (turn == ticket) return;
      if (spins < kSpins && ticket - turn == 1) {
        PauseWhileSpinning();
      } else {
        turn_.wait(turn, std::memory_order_acquire);
      }
    }
  }

  void Pass() {
    turn_.fetch_add(1);
    turn_.notify_all();
  }

 private:
  static constexpr int kSpins = 4000;

  alignas(64) std::atomic<uint32_t> turn_ = 0;
};

}  // namespace profconv
