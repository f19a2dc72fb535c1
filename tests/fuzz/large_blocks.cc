// AddressSanitizer maps and unmaps each large block anew, which takes longer than reading a small
// input. So the fuzzer keeps a few freed blocks, poisoned, and hands one out again for a request of
// exactly its size. Overflows are found as before, and so is a use after free, until that request.

#include <malloc.h>
#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

namespace {

constexpr size_t kSmallestKept = size_t{60} << 10;
constexpr size_t kLargestKept = size_t{16} << 20;
constexpr size_t kKeptCount = 24;

struct Block {
  void* start = nullptr;
  size_t size = 0;
};

std::mutex kept_mutex;
Block kept[kKeptCount];
size_t next_evicted = 0;

bool IsKept(size_t size) { return size >= kSmallestKept && size <= kLargestKept; }

void* Reuse(size_t size) {
  const std::lock_guard lock(kept_mutex);
  for (Block& block : kept) {
    if (block.size != size) continue;
    __asan_unpoison_memory_region(block.start, size);
    return std::exchange(block, {}).start;
  }
  return nullptr;
}

void Keep(Block block) {
  const std::lock_guard lock(kept_mutex);
  if (std::any_of(kept, kept + kKeptCount, [&](Block old) { return old.start == block.start; }))
    std::abort();  // It is freed twice.
  __asan_poison_memory_region(block.start, block.size);
  Block* place = std::find_if(kept, kept + kKeptCount, [](Block old) { return old.size == 0; });
  if (place == kept + kKeptCount) place = &kept[next_evicted++ % kKeptCount];
  std::free(std::exchange(*place, block).start);
}

}  // namespace

void* operator new(size_t size) {
  void* start = IsKept(size) ? Reuse(size) : nullptr;
  if (start == nullptr) start = std::malloc(size);
  if (start == nullptr) throw std::bad_alloc();
  return start;
}

void operator delete(void* start) noexcept {
  const size_t size = start != nullptr ? malloc_usable_size(start) : 0;
  if (IsKept(size)) {
    Keep({start, size});
  } else {
    std::free(start);
  }
}

// AddressSanitizer defines each of the other forms apart.
void* operator new[](size_t size) { return operator new(size); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
void* operator new[](size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
void operator delete[](void* start) noexcept { operator delete(start); }
void operator delete(void* start, size_t /*size*/) noexcept { operator delete(start); }
void operator delete[](void* start, size_t /*size*/) noexcept { operator delete(start); }
void operator delete(void* start, const std::nothrow_t& /*tag*/) noexcept {
  operator delete(start);
}
void operator delete[](void* start, const std::nothrow_t& /*tag*/) noexcept {
  operator delete(start);
}
