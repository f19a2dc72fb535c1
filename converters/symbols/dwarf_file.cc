// libdw would read every section, and inflate those of a distribution's debug file with zlib, which
// for libc takes longer than reading a large recording. So libdw is handed a small ELF image with
// only the sections that are needed, inflated by ISA-L or zstd.

#include "converters/symbols/dwarf_file.h"

#include <dwarf.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/io/gzip.h"

namespace profconv::symbols {
namespace {

constexpr uint32_t kZstdCompression = 2;  // ELFCOMPRESS_ZSTD, which older headers lack.
// Deflate cannot pack better than this, and debug information is far from it.
constexpr uint64_t kMaxInflation = 1032;
constexpr uint64_t kLeastLazyBytes = uint64_t{4} << 20;

struct StoredSection {
  std::string name;
  absl::string_view bytes;  // If it is compressed. Otherwise it is read from:
  uint64_t offset = 0;
  uint32_t compression = 0;
  uint64_t size = 0;                             // Once inflated.
  std::shared_ptr<LazySection>* lazy = nullptr;  // If set, it gets the section in place of a copy.
};

// "info" for .debug_info, or for .zdebug_info, as older tools call it when it is compressed.
absl::string_view DwarfName(absl::string_view name) {
  const bool is_dwarf =
      absl::ConsumePrefix(&name, ".debug_") || absl::ConsumePrefix(&name, ".zdebug_");
  return is_dwarf ? name : "";
}

bool IsNeeded(absl::string_view name, DwarfFile::Part part) {
  constexpr absl::string_view kSources[] = {"info", "abbrev",      "aranges", "line",   "line_str",
                                            "str",  "str_offsets", "addr",    "ranges", "rnglists"};
  if (part == DwarfFile::Part::kFrames) return name == "frame";
  return std::find(std::begin(kSources), std::end(kSources), name) != std::end(kSources);
}

StoredSection DescribeSection(const ElfFile& file, const Section& section) {
  StoredSection stored{.name = absl::StrCat(".debug_", DwarfName(section.name)),
                       .offset = section.header.sh_offset,
                       .size = section.header.sh_size};
  if (stored.size > file.size() || section.header.sh_type == SHT_NOBITS) return {};
  if ((section.header.sh_flags & SHF_COMPRESSED) == 0 && section.name[1] != 'z') return stored;
  stored.bytes = file.Contents(section);
  GElf_Chdr header;
  if ((section.header.sh_flags & SHF_COMPRESSED) != 0) {
    if (gelf_getchdr(section.handle, &header) == nullptr) return {};
    stored.compression = header.ch_type;
    stored.size = header.ch_size;
    stored.bytes = absl::ClippedSubstr(stored.bytes, gelf_fsize(file.handle(), ELF_T_CHDR, 1, 1));
  } else if (stored.bytes.size() >= 12 && absl::ConsumePrefix(&stored.bytes, "ZLIB")) {
    stored.compression = ELFCOMPRESS_ZLIB;
    stored.size = 0;
    for (const char byte : stored.bytes.substr(0, 8))
      stored.size = stored.size << 8 | static_cast<uint8_t>(byte);
    stored.bytes.remove_prefix(8);
  }
  return stored.size / kMaxInflation <= stored.bytes.size() ? stored : StoredSection{};
}

bool Inflate(const ElfFile& file, const StoredSection& stored, char* out) {
  const absl::string_view in = stored.bytes;
  if (stored.lazy != nullptr)
    return (*stored.lazy = LazySection::Of(file, stored.offset, {out, stored.size})) != nullptr;
  if (in.data() == nullptr) return file.ReadAt(stored.offset, out, stored.size);
  // A damaged header can say "not compressed", with a size that is not that of the bytes.
  if (stored.compression == 0)
    return in.size() == stored.size && in.copy(out, stored.size) == stored.size;
  if (stored.compression == kZstdCompression)
    return ZSTD_decompress(out, stored.size, in.data(), in.size()) == stored.size;
  return InflateZlib(in, {out, stored.size});
}

// The image is: the file's header, the sections' headers, the sections, and their names.
template <typename FileHeader, typename SectionHeader>
std::unique_ptr<ElfFile> InflatedImage(const ElfFile& file, std::vector<StoredSection> sections) {
  std::string names(1, '\0');
  sections.push_back({".shstrtab"});
  std::vector<SectionHeader> headers(1);
  size_t size = sizeof(FileHeader) + (sections.size() + 1) * sizeof(SectionHeader);
  for (StoredSection& section : sections) {
    SectionHeader& header = headers.emplace_back();
    header.sh_name = names.size();
    names.append(section.name.c_str(), section.name.size() + 1);
    const bool is_names = &section == &sections.back();
    if (is_names) section = {.bytes = names, .size = names.size()};
    header.sh_type = is_names ? SHT_STRTAB : SHT_PROGBITS;
    header.sh_offset = size;
    header.sh_size = section.size;
    size += section.size;
  }
  FileHeader top;
  if (!file.ReadAt(0, reinterpret_cast<char*>(&top), sizeof top)) return nullptr;
  top.e_phoff = top.e_phnum = 0;
  top.e_shoff = sizeof top;
  top.e_shnum = headers.size();
  top.e_shstrndx = headers.size() - 1;

  // Pages of this that are never read into cost nothing.
  std::shared_ptr<char[]> image(static_cast<char*>(std::calloc(size, 1)), std::free);
  if (image == nullptr) throw std::bad_alloc();
  std::memcpy(image.get(), &top, sizeof top);
  std::memcpy(image.get() + sizeof top, headers.data(), headers.size() * sizeof(SectionHeader));
  for (size_t index = 0; index < sections.size(); ++index) {
    if (!Inflate(file, sections[index], image.get() + headers[index + 1].sh_offset)) return nullptr;
  }
  return ElfFile::InMemory(std::move(image), size);
}

// Null where libdw is to read the file itself.
std::unique_ptr<ElfFile> Inflated(const ElfFile& file, DwarfFile::Part part,
                                  std::shared_ptr<LazySection>& info,
                                  std::shared_ptr<LazySection>& lines) {
  constexpr int kOwnOrder = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
  if (file.header().e_ident[EI_DATA] != kOwnOrder) return nullptr;
  std::vector<StoredSection> needed;
  for (const Section& section : file.sections()) {
    const std::string name = absl::StrCat(".debug_", DwarfName(section.name));
    const auto is_same = [&](const StoredSection& other) { return other.name == name; };
    if (!IsNeeded(DwarfName(section.name), part) || absl::c_any_of(needed, is_same)) continue;
    if (StoredSection stored = DescribeSection(file, section); stored.size > 0)
      needed.push_back(std::move(stored));
  }
  for (StoredSection& section : needed) {
    if (section.bytes.data() != nullptr || section.size < kLeastLazyBytes) continue;
    if (section.name == ".debug_info") section.lazy = &info;
    if (section.name == ".debug_line") section.lazy = &lines;
  }
  return file.header().e_ident[EI_CLASS] == ELFCLASS64
             ? InflatedImage<Elf64_Ehdr, Elf64_Shdr>(file, std::move(needed))
             : InflatedImage<Elf32_Ehdr, Elf32_Shdr>(file, std::move(needed));
}

}  // namespace

bool DwarfFile::Has(const ElfFile& file, Part part) {
  return std::any_of(file.sections().begin(), file.sections().end(), [&](const Section& section) {
    return DwarfName(section.name) == (part == Part::kFrames ? "frame" : "info") &&
           section.header.sh_type != SHT_NOBITS && section.header.sh_size > 0;
  });
}

std::unique_ptr<DwarfFile> DwarfFile::Open(const ElfFile& file, Part part) {
  std::unique_ptr<DwarfFile> opened(new DwarfFile);
  opened->inflated_ = Inflated(file, part, opened->lazy_info_, opened->lazy_lines_);
  if (opened->inflated_ == nullptr) opened->lazy_info_ = opened->lazy_lines_ = nullptr;
  return opened->Begin(opened->inflated_ != nullptr ? *opened->inflated_ : file) ? std::move(opened)
                                                                                 : nullptr;
}

std::unique_ptr<DwarfFile> DwarfFile::Sibling() const {
  std::unique_ptr<DwarfFile> sibling(new DwarfFile);
  if (inflated_ != nullptr) sibling->inflated_ = inflated_->Sibling();
  sibling->lazy_info_ = lazy_info_;
  sibling->lazy_lines_ = lazy_lines_;
  return sibling->inflated_ != nullptr && sibling->Begin(*sibling->inflated_) ? std::move(sibling)
                                                                              : nullptr;
}

bool DwarfFile::Begin(const ElfFile& file) {
  source_ = &file;
  dwarf_ = dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr);
  return dwarf_ != nullptr;
}

void DwarfFile::Load(Dwarf_Die entry) const {
  if (!is_lazy() || dwarf_cu_getdwarf(entry.cu) != dwarf_) return;
  if (lazy_info_ != nullptr) lazy_info_->Load(entry.addr);
  Dwarf_Die unit;
  Dwarf_Attribute attribute;
  Dwarf_Word lines = 0;
  if (lazy_lines_ != nullptr &&
      dwarf_formudata(
          dwarf_attr(dwarf_diecu(&entry, &unit, nullptr, nullptr), DW_AT_stmt_list, &attribute),
          &lines) == 0)
    lazy_lines_->Load(lines);
}

}  // namespace profconv::symbols
