#pragma once

namespace profconv {

// Asks the processor to start loading memory that will be read soon.
inline void PrefetchMemory(const void* address) {
  __builtin_prefetch(address);
  // GCC removes calls to a function that does nothing but prefetch. This counts as an effect.
  asm volatile("");
}

}  // namespace profconv
