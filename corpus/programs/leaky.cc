// The program behind the corpus's LeakSanitizer and callgrind files. It loses a list, of which only
// the head is a direct leak, and it has a cycle of two functions.

#include <cstdlib>

struct Crumb {
  Crumb* next;
  char filling[24];
};

Crumb* Drop(Crumb* next) { return new Crumb{next, {}}; }

void LeaveTrail(int length) {
  Crumb* trail = nullptr;
  for (int i = 0; i < length; ++i) trail = Drop(trail);
}

int Odd(int n);
int Even(int n) { return n == 0 ? 1 : Odd(n - 1); }
int Odd(int n) { return n == 0 ? 0 : Even(n - 1); }

int main() {
  LeaveTrail(5);
  for (int i = 0; i < 3; ++i) static_cast<char*>(malloc(100))[0] = 1;
  return Even(1001);
}
