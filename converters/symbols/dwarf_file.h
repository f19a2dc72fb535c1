// The DWARF sections of an ELF file, opened with libdw. One thread may use an object at a time.

#pragma once

#include <elfutils/libdw.h>

#include <memory>

#include "converters/symbols/elf_file.h"

namespace profconv::symbols {

class DwarfFile {
 public:
  enum class Part {
    kSources,  // Functions, inlined calls and lines.
    kFrames,   // .debug_frame
  };

  static bool Has(const ElfFile& file, Part part);
  // Null if libdw finds nothing to read. The file must outlive the result.
  static std::unique_ptr<DwarfFile> Open(const ElfFile& file, Part part);
  DwarfFile(const DwarfFile&) = delete;
  DwarfFile& operator=(const DwarfFile&) = delete;
  ~DwarfFile() { dwarf_end(dwarf_); }

  Dwarf* handle() const { return dwarf_; }
  // The file whose sections libdw reads.
  const ElfFile& source() const { return *source_; }

 private:
  DwarfFile() = default;

  std::unique_ptr<ElfFile> inflated_;
  const ElfFile* source_ = nullptr;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace profconv::symbols
