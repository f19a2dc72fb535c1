// Fedora and RHEL keep the symbols of a stripped binary inside it: the section .gnu_debugdata is a
// small ELF file, packed with xz.
#pragma once

#include <memory>

#include "converters/symbols/elf_file.h"

namespace profconv::symbols {

// Null if there is no such section, or if it is damaged.
std::unique_ptr<ElfFile> MiniDebugInfoOf(const ElfFile& code);

}  // namespace profconv::symbols
