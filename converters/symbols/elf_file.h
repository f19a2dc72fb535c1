// An ELF file of any machine, read with libelf. One thread may use an object at a time.

#pragma once

#include <gelf.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/io/regular_file.h"

namespace profconv::symbols {

struct Section {
  bool Holds(uint64_t address) const { return address - header.sh_addr < header.sh_size; }

  absl::string_view name;
  GElf_Shdr header{};
  Elf_Scn* handle = nullptr;
};

class ElfFile {
 public:
  // These give null for what is not ELF. A file's sections are read when they are first used. It is
  // not mapped, since a rebuild that truncates it would then end the program with SIGBUS.
  static std::unique_ptr<ElfFile> Of(RegularFile file);
  static std::unique_ptr<ElfFile> InMemory(std::shared_ptr<char[]> image, size_t size);
  static std::unique_ptr<ElfFile> CopyOf(absl::string_view image);
  // For an image in memory: the same for another thread.
  std::unique_ptr<ElfFile> Sibling() const { return InMemory(image_, size_); }
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile() { elf_end(elf_); }

  Elf* handle() const { return elf_; }
  const GElf_Ehdr& header() const { return header_; }
  // Null for an image in memory, and after Close().
  const RegularFile* file() const { return file_.has_value() ? &*file_ : nullptr; }
  // False if the file has been written to since it was opened, so that what was read may be a
  // mixture.
  bool IsUnchanged() const;
  // Gives up the descriptor. Sections that have not been used are empty from now on. Returns
  // IsUnchanged().
  bool Close();

  // Copies bytes of the file. False unless all are there.
  bool ReadAt(uint64_t offset, char* buffer, size_t size) const;
  uint64_t size() const { return size_; }
  // In hexadecimal, or empty.
  const std::string& build_id() const { return build_id_; }

  // By their index in the file.
  const std::vector<Section>& sections() const { return sections_; }
  // Null if there is no such section, or if the file holds only its header, as a debug file does.
  const Section* Find(absl::string_view name) const;
  // As stored, so perhaps compressed.
  absl::string_view Contents(const Section& section) const;
  // Whether this is a separate debug file, which has no code.
  bool IsDebugOnly() const;
  bool HasSymbolTable() const;
  // The address that the linker gave to the start of the file.
  uint64_t base_address() const {
    return segments_.empty() ? 0 : segments_[0].p_vaddr - segments_[0].p_offset;
  }

  // Whether the byte at this offset in the file is loaded as code.
  bool IsCode(uint64_t offset) const;
  // The address that the linker gave to the byte at this offset in the file.
  std::optional<uint64_t> AddressOf(uint64_t offset) const;

 private:
  explicit ElfFile(Elf* elf) : elf_(elf) {}
  static std::unique_ptr<ElfFile> Adopt(Elf* elf);

  Elf* elf_;
  std::optional<RegularFile> file_;
  std::shared_ptr<char[]> image_;
  uint64_t size_ = 0;
  GElf_Ehdr header_{};
  std::vector<Section> sections_;
  std::vector<GElf_Phdr> segments_;
  std::string build_id_;
};

// What can be compared of a build id in hexadecimal. Old versions of perf pad an id to 20 bytes
// with zeros, and all versions cut a longer one.
absl::string_view SignificantDigits(absl::string_view build_id);
bool SameBuildId(absl::string_view a, absl::string_view b);

}  // namespace profconv::symbols
