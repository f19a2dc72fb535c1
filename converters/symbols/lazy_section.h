// A large DWARF section of which only the units that are used are read from the file. Most units of
// a large program have no sample, and copying them all would take longer than naming the rest.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/types/span.h"
#include "converters/symbols/elf_file.h"

namespace profconv::symbols {

// For .debug_info and .debug_line, whose units each start with their length. Any thread may use it.
class LazySection {
 public:
  // Reads the start of each unit, which libdw needs to find any of them. `memory` is for the whole
  // section, and is zero. `file` must stay open. Null if it cannot be read.
  static std::unique_ptr<LazySection> Of(const ElfFile& file, uint64_t offset,
                                         absl::Span<char> memory);

  // Reads the unit that holds this offset in the section, if there is one.
  void Load(uint64_t offset);
  // The same for a place in memory, which may be outside the section.
  void Load(const void* place) {
    Load(reinterpret_cast<uintptr_t>(place) - reinterpret_cast<uintptr_t>(memory_.data()));
  }

 private:
  LazySection(const ElfFile& file, uint64_t offset, absl::Span<char> memory)
      : file_(file), offset_(offset), memory_(memory) {}
  bool Read(uint64_t start, uint64_t end) const;

  const ElfFile& file_;
  const uint64_t offset_;  // In the file.
  const absl::Span<char> memory_;
  std::vector<uint64_t> starts_;  // Of each unit, and then the end of the last.
  std::unique_ptr<std::once_flag[]> loaded_;
};

}  // namespace profconv::symbols
