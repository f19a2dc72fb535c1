// The program's operator new, which counts memory against the allowance of the input at hand. The
// other forms of new and delete call these.

#include <malloc.h>

#include <cstdlib>
#include <new>

#include "cli/signals.h"
#include "converters/base/allowance.h"

using profconv::Allowance;

void* operator new(size_t size) {
  void* memory = std::malloc(size);
  if (memory == nullptr) profconv::cli::EndWith("out of memory");
  Allowance* allowance = Allowance::Current();
  if (allowance != nullptr && !allowance->Count(static_cast<int64_t>(malloc_usable_size(memory))))
    profconv::cli::EndWith(Allowance::kSpent);
  return memory;
}

void operator delete(void* memory) noexcept {
  if (Allowance* allowance = Allowance::Current())
    allowance->Count(-static_cast<int64_t>(malloc_usable_size(memory)));
  std::free(memory);
}

void operator delete(void* memory, size_t /*size*/) noexcept { operator delete(memory); }
