// Runs a loop of x86-64 code that it makes itself, names it in a perf map, and prints its pid.

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>
#include <string>

int main() {
  // mov $0x10000000, %ecx; 1: dec %ecx; jnz 1b; ret
  const unsigned char loop[] = {0xb9, 0, 0, 0, 0x10, 0xff, 0xc9, 0x75, 0xfc, 0xc3};
  void* code = mmap(nullptr, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED) return 1;
  std::memcpy(code, loop, sizeof loop);
  std::ofstream("/tmp/perf-" + std::to_string(getpid()) + ".map") << code << " 10 Countdown\n";
  std::cout << getpid() << "\n";
  reinterpret_cast<void (*)()>(code)();
}
