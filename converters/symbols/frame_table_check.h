// libdw sizes its row of an unwind table by the highest register that a rule names, and copies the
// row for each remembered state. So a few bytes can make it take 2 GiB. This check comes first.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/symbols/elf_file.h"

namespace profconv::symbols {

// Whether the file has the section ".eh_frame" or ".debug_frame", and libdw can follow all its
// rules in little memory.
bool HasModestFrameTable(const ElfFile& file, absl::string_view name);

// The index of .eh_frame, where libdw is sure to go by it. Only the entries that are used then need
// the check, and in a large library those are few.
struct FrameIndex {
  struct Row {
    int32_t function, entry;
  };

  // The file must outlive the result.
  static std::optional<FrameIndex> Of(const ElfFile& file);
  // Checks the entry that libdw will take for this address.
  bool IsModestAt(uint64_t address) const;

  const ElfFile& file;
  const Section& table;
  uint64_t base = 0;
  std::vector<Row> rows;
};

}  // namespace profconv::symbols
