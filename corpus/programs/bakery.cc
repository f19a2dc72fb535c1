// The program behind the corpus's perf recordings. It has two threads, recursion, a template with
// blanks in its name, a function with many callers, an inlined call and some time in the kernel.

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdint>

namespace bakery {

volatile uint64_t dough = 1;

__attribute__((always_inline)) inline void Spin(int rounds) {
  for (int i = 0; i < rounds * 1000; ++i) dough = dough * 3 + 1;
}

void Knead(int rounds) { Spin(rounds); }

void Fold(int layers) {
  Spin(40);
  if (layers > 0) {
    Fold(layers - 1);
  } else {
    Knead(120);
  }
}

template <typename Count, typename Name>
struct Oven {
  void operator()(Count loaves) const {
    Spin(60);
    Knead(loaves);
  }
};

void FetchFlour() {
  static char sack[1 << 20];
  const int zero = open("/dev/zero", O_RDONLY);
  for (int i = 0; i < 6; ++i) dough = read(zero, sack, sizeof sack);
  close(zero);
}

void Sweep() { Spin(6); }

void Bake() {
  Fold(3);
  Oven<int, const char*>()(150);
}

void* NightShift(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "night shift 2");
  for (int i = 0; i < 60; ++i) {
    Knead(100);
    Fold(1);
  }
  return nullptr;
}

}  // namespace bakery

int main() {
  pthread_t helper{};
  pthread_create(&helper, nullptr, bakery::NightShift, nullptr);
  for (int i = 0; i < 100; ++i) {
    bakery::FetchFlour();
    bakery::Bake();
    bakery::Sweep();
  }
  return pthread_join(helper, nullptr);
}
