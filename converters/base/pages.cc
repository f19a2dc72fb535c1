#include "converters/base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

namespace profconv {

void ReleasePages(const void* begin, const void* end) {
  static const size_t page = sysconf(_SC_PAGESIZE);
  void* first = const_cast<void*>(begin);
  size_t size = static_cast<const char*>(end) - static_cast<const char*>(begin);
  if (std::align(page, page, first, size) != nullptr)
    madvise(first, size - size % page, MADV_DONTNEED);
}

}  // namespace profconv
