// Distributions compress their debug files, and libdw would inflate every section with zlib, which
// for libc takes longer than reading a large recording. So libdw is handed a small ELF image with
// only the sections that are needed, inflated by libdeflate or zstd.

#include "converters/symbols/dwarf_file.h"

#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace profconv::symbols {
namespace {

constexpr uint32_t kZstdCompression = 2;  // ELFCOMPRESS_ZSTD, which older headers lack.
// Deflate cannot pack better than this, and debug information is far from it.
constexpr uint64_t kMaxInflation = 1032;

struct StoredSection {
  std::string name;
  absl::string_view bytes;
  uint32_t compression = 0;
  uint64_t size = 0;  // Once inflated.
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

StoredSection Examine(const ElfFile& file, const Section& section) {
  StoredSection stored{absl::StrCat(".debug_", DwarfName(section.name)), file.Contents(section)};
  stored.size = stored.bytes.size();
  GElf_Chdr header;
  if ((section.header.sh_flags & SHF_COMPRESSED) != 0) {
    if (gelf_getchdr(section.handle, &header) == nullptr) return {};
    stored.compression = header.ch_type;
    stored.size = header.ch_size;
    stored.bytes = absl::ClippedSubstr(stored.bytes, gelf_fsize(file.handle(), ELF_T_CHDR, 1, 1));
  } else if (section.name[1] == 'z' && stored.size >= 12 &&
             absl::ConsumePrefix(&stored.bytes, "ZLIB")) {
    stored.compression = ELFCOMPRESS_ZLIB;
    stored.size = 0;
    for (const char byte : stored.bytes.substr(0, 8))
      stored.size = stored.size << 8 | static_cast<uint8_t>(byte);
    stored.bytes.remove_prefix(8);
  }
  return stored.size / kMaxInflation <= stored.bytes.size() ? stored : StoredSection{};
}

bool Inflate(const StoredSection& stored, char* out) {
  const absl::string_view in = stored.bytes;
  // A damaged header can say "not compressed", with a size that is not that of the bytes.
  if (stored.compression == 0)
    return in.size() == stored.size && in.copy(out, stored.size) == stored.size;
  if (stored.compression == kZstdCompression)
    return ZSTD_decompress(out, stored.size, in.data(), in.size()) == stored.size;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return stored.compression == ELFCOMPRESS_ZLIB && inflater != nullptr &&
         libdeflate_zlib_decompress(inflater.get(), in.data(), in.size(), out, stored.size,
                                    nullptr) == LIBDEFLATE_SUCCESS;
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
    if (is_names) section = {"", names, 0, names.size()};
    header.sh_type = is_names ? SHT_STRTAB : SHT_PROGBITS;
    header.sh_offset = size;
    header.sh_size = section.size;
    size += section.size;
  }
  FileHeader top;
  std::memcpy(&top, file.bytes().data(), sizeof top);
  top.e_phoff = top.e_phnum = 0;
  top.e_shoff = sizeof top;
  top.e_shnum = headers.size();
  top.e_shstrndx = headers.size() - 1;

  std::unique_ptr<char[]> image(new char[size]);
  std::memcpy(image.get(), &top, sizeof top);
  std::memcpy(image.get() + sizeof top, headers.data(), headers.size() * sizeof(SectionHeader));
  for (size_t index = 0; index < sections.size(); ++index) {
    if (!Inflate(sections[index], image.get() + headers[index + 1].sh_offset)) return nullptr;
  }
  return ElfFile::InMemory(std::move(image), size);
}

// Null where libdw is to read the file itself.
std::unique_ptr<ElfFile> Inflated(const ElfFile& file, DwarfFile::Part part) {
  constexpr int kOwnOrder = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
  if (file.header().e_ident[EI_DATA] != kOwnOrder) return nullptr;
  std::vector<StoredSection> needed;
  bool compressed = false;
  for (const Section& section : file.sections()) {
    if (!IsNeeded(DwarfName(section.name), part)) continue;
    compressed |= needed.emplace_back(Examine(file, section)).compression != 0;
  }
  if (!compressed) return nullptr;
  return file.header().e_ident[EI_CLASS] == ELFCLASS64
             ? InflatedImage<Elf64_Ehdr, Elf64_Shdr>(file, std::move(needed))
             : InflatedImage<Elf32_Ehdr, Elf32_Shdr>(file, std::move(needed));
}

}  // namespace

bool DwarfFile::Has(const ElfFile& file, Part part) {
  return std::any_of(file.sections().begin(), file.sections().end(), [&](const Section& section) {
    return DwarfName(section.name) == (part == Part::kFrames ? "frame" : "info") &&
           !file.Contents(section).empty();
  });
}

std::unique_ptr<DwarfFile> DwarfFile::Open(const ElfFile& file, Part part) {
  std::unique_ptr<DwarfFile> opened(new DwarfFile);
  opened->inflated_ = Inflated(file, part);
  const ElfFile& source = opened->inflated_ != nullptr ? *opened->inflated_ : file;
  opened->dwarf_ = dwarf_begin_elf(source.handle(), DWARF_C_READ, nullptr);
  return opened->dwarf_ != nullptr ? std::move(opened) : nullptr;
}

}  // namespace profconv::symbols
