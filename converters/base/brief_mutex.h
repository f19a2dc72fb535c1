#pragma once

#include <atomic>
#include <thread>

namespace profconv {

// Tells the processor that this thread is waiting for another.
inline void PauseWhileSpinning() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// For a lock that is held for less time than it takes to sleep and wake.
class BriefMutex {
 public:
  void lock() {
    constexpr int kSpins = 500;
    for (int spins = 0;
         held_.load(std::memory_order_relaxed) || held_.exchange(true, std::memory_order_acquire);
         ++spins)
      spins < kSpins ? PauseWhileSpinning() : std::this_thread::yield();
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

}  // namespace profconv
