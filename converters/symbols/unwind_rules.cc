#include "converters/symbols/unwind_rules.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include <cstddef>
#include <cstdlib>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/symbols/frame_table_check.h"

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
  rule.return_register = dwarf_frame_info(row, nullptr, nullptr, &rule.signal);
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
  // libdw reads such a table only from an ELF file.
  struct Head {
    Elf64_Ehdr file;
    Elf64_Shdr sections[3];
    char names[16];
  };
  const Head head{
      {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
       .e_type = ET_DYN,
       .e_machine = machine,
       .e_version = EV_CURRENT,
       .e_shoff = offsetof(Head, sections),
       .e_ehsize = sizeof(Elf64_Ehdr),
       .e_shentsize = sizeof(Elf64_Shdr),
       .e_shnum = 3,
       .e_shstrndx = 2},
      {{},
       {.sh_name = 1,
        .sh_type = SHT_PROGBITS,
        .sh_addr = table_address,
        .sh_offset = sizeof(Head),
        .sh_size = table.size()},
       {.sh_type = SHT_STRTAB, .sh_offset = offsetof(Head, names), .sh_size = sizeof(Head::names)}},
      "\0.eh_frame"};
  const std::unique_ptr<ElfFile> file = ElfFile::CopyOf(
      absl::StrCat(absl::string_view(reinterpret_cast<const char*>(&head), sizeof head), table));
  if (file == nullptr || !HasModestFrameTable(*file, ".eh_frame")) return std::nullopt;
  const std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> rules(dwarf_getcfi_elf(file->handle()),
                                                              dwarf_cfi_end);
  return RuleAt(rules.get(), address);
}

UnwindRules::UnwindRules(const Finder& finder, std::string path, std::unique_ptr<ElfFile> code)
    : finder_(finder),
      path_(std::move(path)),
      code_(std::move(code)),
      eh_frame_(HasModestFrameTable(*code_, ".eh_frame") ? dwarf_getcfi_elf(code_->handle())
                                                         : nullptr) {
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

std::optional<UnwindRule> UnwindRules::At(uint64_t offset) {
  const std::optional<uint64_t> address = code_->AddressOf(offset);
  if (!address.has_value() || !is_intact_) return std::nullopt;
  std::optional<UnwindRule> rule = RuleAt(eh_frame_, *address);
  if (!rule.has_value()) rule = RuleAt(DebugFrame(), *address);
  return rule.has_value() ? std::move(rule) : ImpliedRule(*code_, *address);
}

}  // namespace profconv::symbols
