#include "converters/symbols/elf_file.h"

#include <elfutils/libdwelf.h>

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"

namespace profconv::symbols {
namespace {

void StartLibelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

std::vector<Section> SectionsOf(Elf* elf) {
  std::vector<Section> sections(1);
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return sections;
  for (Elf_Scn* handle = elf_nextscn(elf, nullptr); handle != nullptr;
       handle = elf_nextscn(elf, handle)) {
    Section& section = sections.emplace_back();
    section.handle = handle;
    if (gelf_getshdr(handle, &section.header) == nullptr) continue;
    section.name = absl::NullSafeStringView(elf_strptr(elf, names, section.header.sh_name));
  }
  return sections;
}

std::vector<GElf_Phdr> LoadedSegmentsOf(Elf* elf) {
  std::vector<GElf_Phdr> segments;
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD) segments.push_back(segment);
  }
  return segments;
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::Of(const RegularFile& file) {
  StartLibelf();
  Elf* elf = elf_begin(file.descriptor().number(), ELF_C_READ_MMAP, nullptr);
  std::unique_ptr<ElfFile> opened = Adopt(elf);
  if (opened != nullptr) elf_cntl(elf, ELF_C_FDDONE);
  return opened;
}

std::unique_ptr<ElfFile> ElfFile::InMemory(std::unique_ptr<char[]> image, size_t size) {
  StartLibelf();
  std::unique_ptr<ElfFile> opened = Adopt(elf_memory(image.get(), size));
  if (opened != nullptr) opened->image_ = std::move(image);
  return opened;
}

std::unique_ptr<ElfFile> ElfFile::CopyOf(absl::string_view image) {
  std::unique_ptr<char[]> copy(new char[image.size()]);
  image.copy(copy.get(), image.size());
  return InMemory(std::move(copy), image.size());
}

std::unique_ptr<ElfFile> ElfFile::Adopt(Elf* elf) {
  std::unique_ptr<ElfFile> file(new ElfFile(elf));
  if (elf_kind(elf) != ELF_K_ELF || gelf_getehdr(elf, &file->header_) == nullptr) return nullptr;
  size_t size = 0;
  const char* start = elf_rawfile(elf, &size);
  if (start == nullptr) return nullptr;
  file->bytes_ = {start, size};
  file->sections_ = SectionsOf(elf);
  file->segments_ = LoadedSegmentsOf(elf);
  const void* id = nullptr;
  if (const ssize_t length = dwelf_elf_gnu_build_id(elf, &id); length > 0) {
    file->build_id_ =
        absl::BytesToHexString({static_cast<const char*>(id), static_cast<size_t>(length)});
  }
  return file;
}

const Section* ElfFile::Find(absl::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name && section.header.sh_type != SHT_NOBITS) return &section;
  }
  return nullptr;
}

absl::string_view ElfFile::Contents(const Section& section) const {
  const GElf_Shdr& place = section.header;
  if (place.sh_type == SHT_NOBITS || place.sh_offset > bytes_.size()) return {};
  return bytes_.substr(place.sh_offset, place.sh_size);
}

bool ElfFile::IsDebugOnly() const {
  return std::any_of(sections_.begin(), sections_.end(), [](const Section& section) {
    return section.name == ".text" && section.header.sh_type == SHT_NOBITS;
  });
}

std::optional<uint64_t> ElfFile::AddressOf(uint64_t offset) const {
  // With lld and mold, segments share pages, so only the byte's own offset tells its segment.
  for (const GElf_Phdr& segment : segments_) {
    if (offset - segment.p_offset < segment.p_filesz)
      return offset - segment.p_offset + segment.p_vaddr;
  }
  // The files that `perf inject --jit` writes may have only sections.
  for (const Section& section : sections_) {
    const GElf_Shdr& place = section.header;
    if ((place.sh_flags & SHF_EXECINSTR) != 0 && offset - place.sh_offset < place.sh_size)
      return offset - place.sh_offset + place.sh_addr;
  }
  return std::nullopt;
}

bool SameBuildId(absl::string_view a, absl::string_view b) {
  constexpr size_t kKeptDigits = 40;
  const auto significant = [](absl::string_view id) {
    id = id.substr(0, kKeptDigits);
    return id.substr(0, id.find_last_not_of('0') + 1);
  };
  return !a.empty() && !b.empty() && significant(a) == significant(b);
}

}  // namespace profconv::symbols
