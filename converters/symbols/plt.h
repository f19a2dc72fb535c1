// The stubs through which a binary calls into libraries. They have no symbols of their own.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/symbols/elf_file.h"

namespace profconv::symbols {

struct Stub {
  uint64_t start = 0;
  uint64_t end = 0;
  const char* target = nullptr;  // The symbol that it jumps to. The text belongs to the file.
};

// Decodes which slot of the GOT each stub jumps through, since linkers differ in the order and size
// of stubs. Knows x86-64 and arm64.
std::vector<Stub> StubsOf(const ElfFile& file);

}  // namespace profconv::symbols
