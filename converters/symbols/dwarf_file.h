// The DWARF sections of an ELF file, opened with libdw. One thread may use an object at a time.

#pragma once

#include <elfutils/libdw.h>

#include <memory>

#include "converters/symbols/elf_file.h"
#include "converters/symbols/lazy_section.h"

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
  // A further handle on the same bytes, for another thread. Null if the file has the other byte
  // order.
  std::unique_ptr<DwarfFile> Sibling() const;
  DwarfFile(const DwarfFile&) = delete;
  DwarfFile& operator=(const DwarfFile&) = delete;
  ~DwarfFile() { dwarf_end(dwarf_); }

  Dwarf* handle() const { return dwarf_; }
  // The file whose sections libdw reads.
  const ElfFile& source() const { return *source_; }

  // Whether units are read only by Load(), for which the file must stay open.
  bool is_lazy() const { return lazy_info_ != nullptr || lazy_lines_ != nullptr; }
  // To be called before any entry of a unit but the first is read, or its lines.
  void Load(Dwarf_Die entry) const;

 private:
  DwarfFile() = default;
  bool Begin(const ElfFile& file);

  std::unique_ptr<ElfFile> inflated_;
  std::shared_ptr<LazySection> lazy_info_, lazy_lines_;
  const ElfFile* source_ = nullptr;
  Dwarf* dwarf_ = nullptr;
};

}  // namespace profconv::symbols
