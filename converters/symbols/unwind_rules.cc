#include "converters/symbols/unwind_rules.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace profconv::symbols {
namespace {

void AddRegister(Dwarf_Frame* row, int number, UnwindRule& rule) {
  Dwarf_Op room[3];
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (dwarf_frame_register(row, number, room, &steps, &count) != 0) return;
  if (count == 0) {
    // libdw also calls some registers undefined that a callee must preserve, so only that of the
    // return address is believed.
    if (number == rule.return_register)
      (steps == nullptr ? rule.return_in_register : rule.outermost) = true;
    return;
  }
  const bool from_cfa = steps[0].atom == DW_OP_call_frame_cfa;
  if (from_cfa && count == 1) {
    rule.saved.push_back({number, 0});
  } else if (from_cfa && count == 2 && steps[1].atom == DW_OP_plus_uconst) {
    rule.saved.push_back({number, static_cast<int64_t>(steps[1].number)});
  } else if (!(from_cfa && count == 2 && steps[1].atom == DW_OP_stack_value)) {  // That is sp.
    rule.computed.push_back({number, Expression(steps, steps + count)});
  }
}

std::optional<UnwindRule> RuleAt(Dwarf_CFI* table, uint64_t address) {
  Dwarf_Frame* row = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, address, &row) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(row, std::free);
  UnwindRule rule;
  rule.return_register = dwarf_frame_info(row, nullptr, &rule.end, &rule.signal);
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (rule.return_register < 0 || rule.return_register >= kRegisterCount ||
      dwarf_frame_cfa(row, &steps, &count) != 0 || count == 0) {
    return std::nullopt;
  }
  if (count == 1 && steps->atom == DW_OP_bregx && steps->number < kRegisterCount) {
    rule.cfa_register = static_cast<int>(steps->number);
    rule.cfa_offset = static_cast<int64_t>(steps->number2);
  } else {
    rule.cfa_expression.assign(steps, steps + count);
  }
  // The return address has the last of the registers that matter.
  for (int number = 0; number <= rule.return_register; ++number) AddRegister(row, number, rule);
  return rule;
}

// An ELF file with nothing but .eh_frame_hdr and .eh_frame, whose bytes `read` gives.
std::unique_ptr<ElfFile> FrameImage(uint16_t machine, const GElf_Shdr& index,
                                    const GElf_Shdr& table,
                                    absl::FunctionRef<bool(const GElf_Shdr&, char*)> read) {
  struct Head {
    Elf64_Ehdr file;
    Elf64_Shdr sections[4];
    char names[32];
  };
  const Head head{
      {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
       .e_type = ET_DYN,
       .e_machine = machine,
       .e_version = EV_CURRENT,
       .e_shoff = offsetof(Head, sections),
       .e_ehsize = sizeof(Elf64_Ehdr),
       .e_shentsize = sizeof(Elf64_Shdr),
       .e_shnum = 4,
       .e_shstrndx = 3},
      {{},
       {.sh_name = index.sh_size > 0 ? 11U : 0U,
        .sh_type = SHT_PROGBITS,
        .sh_addr = index.sh_addr,
        .sh_offset = sizeof(Head),
        .sh_size = index.sh_size},
       {.sh_name = 1,
        .sh_type = SHT_PROGBITS,
        .sh_addr = table.sh_addr,
        .sh_offset = sizeof(Head) + index.sh_size,
        .sh_size = table.sh_size},
       {.sh_type = SHT_STRTAB, .sh_offset = offsetof(Head, names), .sh_size = sizeof(Head::names)}},
      "\0.eh_frame\0.eh_frame_hdr"};
  const size_t size = sizeof head + index.sh_size + table.sh_size;
  std::unique_ptr<char[]> image(new char[size]);
  std::memcpy(image.get(), &head, sizeof head);
  if (!read(index, &image[sizeof head]) || !read(table, &image[sizeof head + index.sh_size]))
    return nullptr;
  return ElfFile::InMemory(std::move(image), size);
}

// libdw uses the index only if it comes before the table, and gold puts it after. Without it, libdw
// would parse all entries into a tree. Null where the file itself will do.
std::unique_ptr<ElfFile> WithIndexFirst(const ElfFile& code) {
  const Section* index = code.Find(".eh_frame_hdr");
  const Section* table = code.Find(".eh_frame");
  if (index == nullptr || table == nullptr || index < table ||
      std::max(index->header.sh_size, table->header.sh_size) > code.size() ||
      code.header().e_ident[EI_CLASS] != ELFCLASS64 ||
      code.header().e_ident[EI_DATA] != ELFDATA2LSB)
    return nullptr;
  return FrameImage(code.header().e_machine, index->header, table->header,
                    [&](const GElf_Shdr& section, char* out) {
                      return code.ReadAt(section.sh_offset, out, section.sh_size);
                    });
}

// For two kinds of code that have no entry in the tables.
std::optional<UnwindRule> ImpliedRule(const ElfFile& code, uint64_t address) {
  // The few instructions at which the dynamic loader starts a process.
  constexpr uint64_t kEntryBytes = 64;
  if (address - code.header().e_entry < kEntryBytes) return UnwindRule{.outermost = true};
  // The stubs that lld and mold write. A stub has no frame, so all is as the call left it.
  for (const Section& section : code.sections()) {
    if (!absl::StartsWith(section.name, ".plt") || !section.Holds(address)) continue;
    if (code.header().e_machine == EM_X86_64)
      return UnwindRule{
          .cfa_register = 7, .cfa_offset = 8, .saved = {{16, -8}}, .return_register = 16};
    if (code.header().e_machine == EM_AARCH64)
      return UnwindRule{.cfa_register = 31, .return_register = 30, .return_in_register = true};
  }
  return std::nullopt;
}

}  // namespace

std::optional<UnwindRule> RuleInFrameTable(absl::string_view table, uint64_t table_address,
                                           uint16_t machine, uint64_t address) {
  const std::unique_ptr<ElfFile> file =
      FrameImage(machine, {}, {.sh_addr = table_address, .sh_size = table.size()},
                 [&](const GElf_Shdr& section, char* out) {
                   return table.copy(out, section.sh_size) == section.sh_size;
                 });
  if (file == nullptr || !HasModestFrameTable(*file, ".eh_frame")) return std::nullopt;
  const std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> rules(dwarf_getcfi_elf(file->handle()),
                                                              dwarf_cfi_end);
  return RuleAt(rules.get(), address);
}

UnwindRules::UnwindRules(const Finder& finder, std::string path, std::unique_ptr<ElfFile> code)
    : finder_(finder),
      path_(std::move(path)),
      code_(std::move(code)),
      reordered_(WithIndexFirst(*code_)),
      index_(FrameIndex::Of(reordered_ != nullptr ? *reordered_ : *code_)) {
  const ElfFile& file = reordered_ != nullptr ? *reordered_ : *code_;
  if (index_.has_value() || HasModestFrameTable(file, ".eh_frame"))
    eh_frame_ = dwarf_getcfi_elf(file.handle());
  // The file is closed now, so all that is needed of it must have been read.
  if (DwarfFile::Has(*code_, DwarfFile::Part::kFrames)) DebugFrame();
  GElf_Word checksum = 0;
  dwelf_elf_gnu_debuglink(code_->handle(), &checksum);
  is_intact_ = code_->Close();
}

UnwindRules::~UnwindRules() { dwarf_cfi_end(eh_frame_); }

Dwarf_CFI* UnwindRules::DebugFrame() {
  constexpr DwarfFile::Part kPart = DwarfFile::Part::kFrames;
  if (!std::exchange(sought_debug_frame_, true)) {
    if (!DwarfFile::Has(*code_, kPart)) debug_ = finder_.DebugFileOf(*code_, path_);
    const ElfFile& file = debug_ != nullptr ? *debug_ : *code_;
    if (DwarfFile::Has(file, kPart)) dwarf_ = DwarfFile::Open(file, kPart);
    const bool intact = debug_ == nullptr || debug_->Close();
    if (dwarf_ != nullptr && !(intact && HasModestFrameTable(dwarf_->source(), ".debug_frame")))
      dwarf_.reset();
  }
  return dwarf_ != nullptr ? dwarf_getcfi(dwarf_->handle()) : nullptr;
}

const UnwindRule* UnwindRules::At(uint64_t offset) {
  const std::optional<uint64_t> address = code_->AddressOf(offset);
  if (!address.has_value() || !is_intact_) return nullptr;
  const auto after = known_.upper_bound(*address);
  if (after != known_.begin() && *address < std::prev(after)->second->end)
    return std::prev(after)->second;

  std::optional<UnwindRule> rule;
  if (!index_.has_value() || index_->IsModestAt(*address)) rule = RuleAt(eh_frame_, *address);
  if (!rule.has_value()) rule = RuleAt(DebugFrame(), *address);
  if (!rule.has_value()) rule = ImpliedRule(*code_, *address);
  return rule.has_value() ? known_[*address] = &rules_.emplace_back(*std::move(rule)) : nullptr;
}

}  // namespace profconv::symbols
