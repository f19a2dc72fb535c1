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

// objcopy gives the segments of a debug file new offsets. The linker had put each at the first
// offset after the one before that is aligned as its address is.
void RestoreOffsets(std::vector<GElf_Phdr>& segments) {
  uint64_t end = 0;
  for (GElf_Phdr& segment : segments) {
    const bool is_original = segment.p_filesz == segment.p_memsz && (segment.p_flags & PF_X) != 0 &&
                             segment.p_offset >= end;
    if (!is_original)
      segment.p_offset = end + (segment.p_vaddr - end) % std::max<uint64_t>(segment.p_align, 1);
    segment.p_filesz = segment.p_memsz;
    end = segment.p_offset + segment.p_filesz;
  }
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::Of(RegularFile file) {
  StartLibelf();
  std::unique_ptr<ElfFile> opened =
      Adopt(elf_begin(file.descriptor().number(), ELF_C_READ, nullptr));
  if (opened == nullptr) return nullptr;
  opened->size_ = file.size();
  opened->file_ = std::move(file);
  return opened;
}

std::unique_ptr<ElfFile> ElfFile::InMemory(std::shared_ptr<char[]> image, size_t size) {
  StartLibelf();
  std::unique_ptr<ElfFile> opened = Adopt(elf_memory(image.get(), size));
  if (opened == nullptr) return nullptr;
  opened->size_ = size;
  opened->image_ = std::move(image);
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

  file->sections_ = SectionsOf(elf);
  file->segments_ = LoadedSegmentsOf(elf);
  if (file->IsDebugOnly()) RestoreOffsets(file->segments_);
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
  const Elf_Data* data = elf_rawdata(section.handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

bool ElfFile::IsUnchanged() const {
  if (!file_.has_value()) return true;
  const FileFacts then = file_->facts();
  const FileFacts now = Examine(file_->descriptor().number());

  return now.size == then.size && now.modified == then.modified;
}

bool ElfFile::Close() {
  const bool is_unchanged = IsUnchanged();
  if (file_.has_value()) elf_cntl(elf_, ELF_C_FDDONE);
  file_.reset();
  return is_unchanged;
}

bool ElfFile::ReadAt(uint64_t offset, char* buffer, size_t size) const {
  if (offset > size_ || size > size_ - offset) return false;
  if (image_ == nullptr) return file_ && file_->ReadAt(offset, buffer, size).value_or(0) == size;
  std::copy_n(image_.get() + offset, size, buffer);
  return true;
}

bool ElfFile::IsCode(uint64_t offset) const {
  // The files that `perf inject --jit` writes may have no segments.
  return segments_.empty() ||
         std::any_of(segments_.begin(), segments_.end(), [&](const GElf_Phdr& segment) {
           return (segment.p_flags & PF_X) != 0 && offset - segment.p_offset < segment.p_filesz;
         });
}

bool ElfFile::HasSymbolTable() const {
  return std::any_of(sections_.begin(), sections_.end(),
                     [](const Section& section) { return section.header.sh_type == SHT_SYMTAB; });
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

absl::string_view SignificantDigits(absl::string_view build_id) {
  constexpr size_t kKeptDigits = 40;
  build_id = build_id.substr(0, kKeptDigits);
  return build_id.substr(0, build_id.find_last_not_of('0') + 1);
}

bool SameBuildId(absl::string_view a, absl::string_view b) {
  return !a.empty() && !b.empty() && SignificantDigits(a) == SignificantDigits(b);
}

}  // namespace profconv::symbols
