// libdw sizes its row of an unwind table by the highest register that a rule names, and copies the
// row for each remembered state. So a few bytes can make it take 2 GiB. This check comes first.

#pragma once

#include "absl/strings/string_view.h"
#include "converters/symbols/elf_file.h"

namespace profconv::symbols {

// Whether the file has the section ".eh_frame" or ".debug_frame", and libdw can follow all its
// rules in little memory.
bool HasModestFrameTable(const ElfFile& file, absl::string_view name);

}  // namespace profconv::symbols
