// Two threads that wait for known times, and one that stalls once.
//
//   clerk     holds a lock for 300 ms, asleep
//   driver    waits for that lock
//   main      serves short requests, of which one takes 200 ms

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

namespace {

using std::chrono::milliseconds;

std::mutex gate;
std::atomic<bool> is_closed;

[[gnu::always_inline]] inline void Spin(milliseconds length) {
  const auto end = std::chrono::steady_clock::now() + length;
  while (std::chrono::steady_clock::now() < end) {
    for (int i = 0; i < 10000; ++i) asm volatile("");
  }
}

[[gnu::noinline]] void Nap() { usleep(300'000); }
[[gnu::noinline]] void Queue() { const std::lock_guard lock(gate); }
[[gnu::noinline]] void Serve() { Spin(milliseconds(2)); }
[[gnu::noinline]] void Recount() { Spin(milliseconds(200)); }

}  // namespace

int main() {
  std::thread clerk([] {
    pthread_setname_np(pthread_self(), "clerk");
    const std::lock_guard lock(gate);
    is_closed = true;
    Nap();
  });
  std::thread driver([] {
    pthread_setname_np(pthread_self(), "driver");
    while (!is_closed) std::this_thread::yield();
    Queue();
  });
  for (int request = 0; request < 80; ++request) {
    request == 50 ? Recount() : Serve();
    usleep(8000);
  }
  clerk.join();
  driver.join();
}
