// The program behind the corpus's heap profiles, gperftools' CPU profile and gdb's backtraces.
//
//   orchard heap      keeps 1,300,000 bytes in 301 blocks, and frees 100 more blocks of 500 bytes
//   orchard cpu       spins in Press() three times as long as in Sort()
//   orchard threads   parks three threads, then calls Ready()

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <initializer_list>

void* volatile kept;
volatile long work;
pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

void* Basket(size_t size) { return kept = malloc(size); }  // NOLINT: kept, for the recordings.
[[gnu::always_inline]] inline void Pluck() { Basket(4000); }

void PickApples() {
  for (int i = 0; i < 200; ++i) Pluck();
}

void PickPears() {
  for (int i = 0; i < 100; ++i) Basket(2000);
}

void Taste() {
  for (int i = 0; i < 100; ++i) free(Basket(500));
}

void BuildBarn() { kept = new char[300000]; }

void Press() {
  for (long i = 0; i < 150000000; ++i) work = work + i;
}

void Sort() {
  for (long i = 0; i < 50000000; ++i) work = work + i;
}

template <typename Load, int kRungs>
struct Ladder {
  void operator()(const char* excuse, Load load) { pthread_mutex_lock(&gate); }  // NOLINT: for gdb.
};

void* Picker(void*) {
  pthread_setname_np(pthread_self(), "picker");
  Ladder<void (*)(), 7>()("rain (heavy) at noon:12", Taste);
  return nullptr;
}

void Doze(int depth) { depth == 0 ? static_cast<void>(pause()) : Doze(depth - 1); }

void* Keeper(void*) {
  pthread_setname_np(pthread_self(), "keeper");
  Doze(2);
  return nullptr;
}

void Ready() {}

int main(int, char** argv) {
  if (strcmp(argv[1], "heap") == 0) {
    PickApples();
    Taste();
    PickPears();
    BuildBarn();
  } else if (strcmp(argv[1], "cpu") == 0) {
    Press();
    Sort();
  } else {
    pthread_mutex_lock(&gate);
    pthread_t thread;
    for (auto* start : {Picker, Picker, Keeper}) pthread_create(&thread, nullptr, start, nullptr);
    usleep(300000);
    Ready();
  }
}
