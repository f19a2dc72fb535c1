#include "converters/symbols/plt.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace profconv::symbols {
namespace {

// From the address of a slot of the GOT to the symbol that the loader puts there.
using Slots = absl::flat_hash_map<uint64_t, const char*>;

uint32_t LittleWord(absl::string_view bytes) {
  uint32_t word = 0;
  for (int index = 3; index >= 0; --index) word = word << 8 | static_cast<uint8_t>(bytes[index]);
  return word;
}

// From the address of each exported resolver to its name. Of aliases, "strlen" beats "__strlen".
Slots IndirectFunctions(const ElfFile& file, const Section& table) {
  Slots resolvers;
  Elf_Data* data = elf_getdata(table.handle, nullptr);
  GElf_Sym symbol;
  for (int index = 1; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC) continue;
    const char*& name = resolvers[symbol.st_value];
    const char* alias = elf_strptr(file.handle(), table.header.sh_link, symbol.st_name);
    if (alias == nullptr) continue;
    const bool is_global = GELF_ST_BIND(symbol.st_info) == STB_GLOBAL;
    if (name == nullptr || name[0] == '_' || (is_global && alias[0] != '_')) name = alias;
  }
  return resolvers;
}

Slots SlotsOf(const ElfFile& file) {
  Slots slots;
  const Section* table = file.Find(".dynsym");
  if (table == nullptr) return slots;
  Slots resolvers = IndirectFunctions(file, *table);
  Elf_Data* symbols = elf_getdata(table->handle, nullptr);
  for (const absl::string_view name : {".rela.plt", ".rela.dyn"}) {
    const Section* section = file.Find(name);
    Elf_Data* data = section != nullptr ? elf_getdata(section->handle, nullptr) : nullptr;
    GElf_Rela entry;
    for (int index = 0; gelf_getrela(data, index, &entry) != nullptr; ++index) {
      const auto type = GELF_R_TYPE(entry.r_info);
      const int target = static_cast<int>(GELF_R_SYM(entry.r_info));
      GElf_Sym symbol;
      if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
        slots[entry.r_offset] = resolvers[entry.r_addend];
      } else if (target != 0 && gelf_getsym(symbols, target, &symbol) != nullptr) {
        slots[entry.r_offset] = elf_strptr(file.handle(), table->header.sh_link, symbol.st_name);
      }
    }
  }
  return slots;
}

// A stub's first instructions: how many bytes they take, or 0 if `code` starts no stub.
struct Jump {
  size_t size = 0;
  uint64_t slot = 0;
};

// [endbr64] [mov $index, %r11d] [bnd] jmp *slot(%rip)
Jump DecodeX86(absl::string_view code, uint64_t address) {
  absl::string_view rest = code;
  absl::ConsumePrefix(&rest, "\xf3\x0f\x1e\xfa");
  if (rest.size() >= 6 && absl::StartsWith(rest, "\x41\xbb")) rest.remove_prefix(6);
  absl::ConsumePrefix(&rest, "\xf2");
  if (!absl::ConsumePrefix(&rest, "\xff\x25") || rest.size() < 4) return {};
  const size_t size = code.size() - rest.size() + 4;
  return {size, address + size + static_cast<int32_t>(LittleWord(rest))};
}

// [bti c] adrp x16, page; ldr x17, [x16, offset]
Jump DecodeArm64(absl::string_view code, uint64_t address) {
  const size_t skipped = absl::ConsumePrefix(&code, "\x5f\x24\x03\xd5") ? 4 : 0;
  if (code.size() < 8) return {};
  const uint32_t adrp = LittleWord(code);
  const uint32_t load = LittleWord(code.substr(4));
  if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) return {};
  const uint32_t bits = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
  const int64_t pages = static_cast<int32_t>(bits << 11) >> 11;
  const uint64_t page = (address + skipped) & ~uint64_t{0xfff};
  return {skipped + 8, page + pages * 4096 + (load >> 10 & 0xfff) * 8};
}

}  // namespace

std::vector<Stub> StubsOf(const ElfFile& file) {
  const bool is_x86 = file.header().e_machine == EM_X86_64;
  if (!is_x86 && file.header().e_machine != EM_AARCH64) return {};
  const size_t alignment = is_x86 ? 8 : 4;
  const size_t longest = is_x86 ? 16 : 24;
  Slots slots = SlotsOf(file);
  std::vector<Stub> stubs;
  for (const Section& section : file.sections()) {
    if (!absl::StartsWith(section.name, ".plt") && section.name != ".iplt") continue;
    const absl::string_view code = file.Contents(section);
    for (size_t at = 0; at < code.size(); at += alignment) {
      const uint64_t address = section.header.sh_addr + at;
      const Jump jump = (is_x86 ? DecodeX86 : DecodeArm64)(code.substr(at), address);
      if (jump.size == 0) continue;
      if (!stubs.empty() && stubs.back().start < address)
        stubs.back().end = std::min(stubs.back().end, address);
      if (const char* target = slots[jump.slot]; target != nullptr)
        stubs.push_back({address, address + std::min(longest, code.size() - at), target});
      at += (jump.size - 1) / alignment * alignment;
    }
  }
  return stubs;
}

}  // namespace profconv::symbols
