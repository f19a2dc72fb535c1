#include "converters/symbols/frame_table_check.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace profconv::symbols {
namespace {

constexpr uint64_t kMaxRegisterNumber = 255;  // x86-64 has the most, up to 145.
constexpr int kMaxRememberedStates = 64;

// An index has its version and three encodings, the place of its table, and the number of its rows.
// A row has the places of a function and of its entry. Places count from the start of the index.
constexpr absl::string_view kUsualEncodings = "\x01\x1b\x03\x3b";
constexpr size_t kHeadBytes = 12;

// Reads past the end give 0.
uint64_t TakeLeb128(absl::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; !bytes.empty(); shift = std::min(shift + 7, 56)) {
    const auto byte = static_cast<uint8_t>(bytes[0]);
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return number;
}

void Skip(uint64_t count, absl::string_view& bytes) { bytes = absl::ClippedSubstr(bytes, count); }

absl::string_view Between(const uint8_t* start, const uint8_t* end) {
  return {reinterpret_cast<const char*>(start), static_cast<size_t>(std::max(start, end) - start)};
}

// The operands of each instruction below 0x40: r is a register, n a number, b a block, and a digit
// so many bytes. Null for an instruction that compilers do not write.
const char* OperandsOf(uint8_t opcode) {
  constexpr const char* kStandard[] = {"",   nullptr, "1",  "2", "4",  "rn", "r", "r",
                                       "r",  "rr",    "",   "",  "rn", "r",  "n", "b",
                                       "rb", "rn",    "rn", "n", "rn", "rn", "rb"};
  if (opcode < std::size(kStandard)) return kStandard[opcode];
  if (opcode == DW_CFA_GNU_window_save) return "";  // On arm64, it signs the return address.
  if (opcode == DW_CFA_GNU_args_size) return "n";
  return opcode == DW_CFA_GNU_negative_offset_extended ? "rn" : nullptr;
}

bool AreModest(absl::string_view instructions) {
  int remembered = 0;
  while (!instructions.empty()) {
    const auto opcode = static_cast<uint8_t>(instructions[0]);
    instructions.remove_prefix(1);
    if (opcode >= DW_CFA_advance_loc) {
      if ((opcode & 0xc0) == DW_CFA_offset) TakeLeb128(instructions);
      continue;
    }
    remembered += (opcode == DW_CFA_remember_state) - (opcode == DW_CFA_restore_state);
    const char* operand = OperandsOf(opcode);
    if (operand == nullptr || remembered > kMaxRememberedStates) return false;
    for (; *operand != '\0'; ++operand) {
      const uint64_t number = *operand <= '9' ? *operand - '0' : TakeLeb128(instructions);
      if (*operand == 'r' && number > kMaxRegisterNumber) return false;
      if (*operand == 'b' || *operand <= '9') Skip(number, instructions);
    }
  }
  return true;
}

// 0 for an encoding that has no fixed size.
size_t SizeOfPointer(uint8_t encoding, size_t word_bytes) {
  if ((encoding & 0x70) == DW_EH_PE_aligned) return 0;
  const size_t sizes[] = {word_bytes, 0, 2, 4, 8, 0, 0, 0};
  return sizes[encoding & 7];
}

// What a common entry (CIE) says of the functions' entries (FDEs) that refer to it.
struct EntryLayout {
  size_t pointer_bytes = 0;  // 0 if the entry is not modest.
  bool has_augmentation = false;
};

EntryLayout CheckCommonEntry(const Dwarf_CIE& entry, size_t word_bytes) {
  absl::string_view letters = entry.augmentation;
  EntryLayout layout{word_bytes, absl::ConsumePrefix(&letters, "z")};
  absl::string_view data =
      Between(entry.augmentation_data, entry.augmentation_data + entry.augmentation_data_size);
  for (const char letter : letters) {
    if (letter == 'S') continue;
    if (!layout.has_augmentation) return {};
    if (data.empty()) break;  // Such as "B" and "G" of arm64, which come last and have no data.
    const size_t size = SizeOfPointer(data[0], word_bytes);
    if (letter == 'R') layout.pointer_bytes = size;
    if (letter == 'P' ? size == 0 : letter != 'R' && letter != 'L') return {};
    Skip(letter == 'P' ? 1 + size : 1, data);
  }
  const bool modest =
      entry.return_address_register <= kMaxRegisterNumber &&
      AreModest(Between(entry.initial_instructions, entry.initial_instructions_end));
  return modest ? layout : EntryLayout();
}

bool IsModest(const Dwarf_FDE& entry, EntryLayout layout) {
  absl::string_view bytes = Between(entry.start, entry.end);
  Skip(2 * layout.pointer_bytes, bytes);
  if (layout.has_augmentation) Skip(TakeLeb128(bytes), bytes);
  return layout.pointer_bytes != 0 && AreModest(bytes);
}

// Adds the addresses of the functions' entries to `entries`.
bool CheckTable(const ElfFile& file, const Section& table, std::vector<uint64_t>& entries) {
  Elf_Data* data = elf_rawdata(table.handle, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return false;
  const unsigned char* ident = file.header().e_ident;
  std::map<Dwarf_Off, EntryLayout> layouts;
  for (Dwarf_Off at = 0, next = 0;; at = next) {
    Dwarf_CFI_Entry entry;
    const int result = dwarf_next_cfi(ident, data, table.name == ".eh_frame", at, &next, &entry);
    if (result != 0) return result > 0;
    if (dwarf_cfi_cie_p(&entry)) {
      layouts[at] = CheckCommonEntry(entry.cie, ident[EI_CLASS] == ELFCLASS64 ? 8 : 4);
      continue;
    }
    if (!IsModest(entry.fde, layouts[entry.fde.CIE_pointer])) return false;
    entries.push_back(table.header.sh_addr + at);
  }
}

// libdw goes by the index, so that must lead only to entries that have been checked.
bool CheckIndex(const ElfFile& file, const Section& index, const std::vector<uint64_t>& entries) {
  const absl::string_view bytes = file.Contents(index);
  if (bytes.size() < kHeadBytes) return true;  // It lists nothing.
  if (!absl::StartsWith(bytes, kUsualEncodings)) return false;
  uint32_t count = 0;
  std::memcpy(&count, &bytes[8], sizeof count);
  auto next = entries.begin();  // The two lists are mostly in the same order.
  for (size_t at = kHeadBytes; count > 0 && at + 8 <= bytes.size(); at += 8, --count) {
    int32_t offset = 0;
    std::memcpy(&offset, &bytes[at + 4], sizeof offset);
    const uint64_t address = index.header.sh_addr + offset;
    if (next == entries.end() || *next != address) next = absl::c_lower_bound(entries, address);
    if (next == entries.end() || *next++ != address) return false;
  }
  return true;
}

}  // namespace

std::optional<FrameIndex> FrameIndex::Of(const ElfFile& file) {
  const auto is_named = [](const Section& section) {
    return section.name == ".eh_frame" || section.name == ".eh_frame_hdr";
  };
  const Section* index = file.Find(".eh_frame_hdr");
  const Section* table = file.Find(".eh_frame");
  if (index == nullptr || table == nullptr || index > table ||
      index->header.sh_type != SHT_PROGBITS || absl::c_count_if(file.sections(), is_named) != 2 ||
      file.header().e_ident[EI_DATA] != ELFDATA2LSB || std::endian::native != std::endian::little ||
      file.Contents(*table).empty())
    return std::nullopt;
  const absl::string_view bytes = file.Contents(*index);
  if (bytes.size() <= kHeadBytes || !absl::StartsWith(bytes, kUsualEncodings)) return std::nullopt;
  int32_t head[3];
  std::memcpy(head, bytes.data(), sizeof head);
  if (index->header.sh_addr + 4 + head[1] != table->header.sh_addr || head[2] <= 0 ||
      std::cmp_greater(head[2], (bytes.size() - kHeadBytes) / sizeof(Row)) ||
      index->header.sh_addr > INT64_MAX / 2)
    return std::nullopt;
  FrameIndex found{file, *table, index->header.sh_addr, std::vector<Row>(head[2])};
  std::memcpy(found.rows.data(), &bytes[kHeadBytes], found.rows.size() * sizeof(Row));
  const bool is_sorted = static_cast<int64_t>(found.base) + found.rows[0].function >= 0 &&
                         absl::c_adjacent_find(found.rows, [](Row a, Row b) {
                           return a.function >= b.function;
                         }) == found.rows.end();
  return is_sorted ? std::optional(std::move(found)) : std::nullopt;
}

bool FrameIndex::IsModestAt(uint64_t address) const {
  const auto after = absl::c_upper_bound(
      rows, address, [&](uint64_t wanted, Row row) { return wanted < base + row.function; });
  if (after == rows.begin()) return false;
  const unsigned char* ident = file.header().e_ident;
  const auto read = [&](Dwarf_Off at, Dwarf_CFI_Entry& entry) {
    Dwarf_Off next = 0;
    return at < table.header.sh_size &&
           dwarf_next_cfi(ident, elf_rawdata(table.handle, nullptr), true, at, &next, &entry) == 0;
  };
  Dwarf_CFI_Entry own;
  Dwarf_CFI_Entry common;
  return read(base + after[-1].entry - table.header.sh_addr, own) && !dwarf_cfi_cie_p(&own) &&
         read(own.fde.CIE_pointer, common) && dwarf_cfi_cie_p(&common) &&
         IsModest(own.fde, CheckCommonEntry(common.cie, ident[EI_CLASS] == ELFCLASS64 ? 8 : 4));
}

bool HasModestFrameTable(const ElfFile& file, absl::string_view name) {
  const auto is_table = [&](const Section& section) { return section.name == name; };
  const Section* table = file.Find(name);
  std::vector<uint64_t> entries;
  if (table == nullptr || absl::c_count_if(file.sections(), is_table) > 1 ||
      !CheckTable(file, *table, entries))
    return false;
  return name != ".eh_frame" || absl::c_all_of(file.sections(), [&](const Section& section) {
           return section.name != ".eh_frame_hdr" || CheckIndex(file, section, entries);
         });
}

}  // namespace profconv::symbols
