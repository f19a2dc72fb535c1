// How to get from a frame to its caller, by a binary's .eh_frame or .debug_frame.

#pragma once

#include <elfutils/libdw.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/inlined_vector.h"
#include "converters/symbols/dwarf_file.h"
#include "converters/symbols/elf_file.h"
#include "converters/symbols/finder.h"
#include "converters/symbols/frame_table_check.h"

namespace profconv::symbols {

// Registers are numbered as in DWARF. arm64 has the most: x0 to x30, sp and pc.
inline constexpr int kRegisterCount = 33;

using Expression = std::vector<Dwarf_Op>;

// The row of one address, reduced once so that each later frame costs a few loads. The CFA is the
// stack pointer before the call.
struct UnwindRule {
  struct Saved {
    int number;
    int64_t offset;  // From the CFA.
  };
  struct Computed {
    int number;
    Expression expression;
  };

  int cfa_register = 0;
  int64_t cfa_offset = 0;
  Expression cfa_expression;            // If not empty, it replaces those two. The PLT needs one.
  absl::InlinedVector<Saved, 7> saved;  // x86-64 saves at most so many.
  std::vector<Computed> computed;
  int return_register = 0;
  bool return_in_register = false;  // The function has not stored its return address.
  bool outermost = false;           // There is no return address: the thread starts here.
  bool signal = false;              // The caller was interrupted, and made no call.
  Dwarf_Addr end = 0;  // The first address past those that it holds for, if that is known.
};

// The rule for an address by a bare .eh_frame that lies at `table_address`, as a JIT gives it.
// `machine` is as in the header of an ELF file.
std::optional<UnwindRule> RuleInFrameTable(absl::string_view table, uint64_t table_address,
                                           uint16_t machine, uint64_t address);

class UnwindRules {
 public:
  // `code` was at `path` on the recorded machine. The finder must outlive the rules.
  UnwindRules(const Finder& finder, std::string path, std::unique_ptr<ElfFile> code);
  UnwindRules(const UnwindRules&) = delete;
  UnwindRules& operator=(const UnwindRules&) = delete;
  ~UnwindRules();

  // The rule for an offset in the file, or null. It lasts as long as this object.
  const UnwindRule* At(uint64_t offset);

 private:
  Dwarf_CFI* DebugFrame();

  const Finder& finder_;
  std::string path_;
  std::unique_ptr<ElfFile> code_;
  std::unique_ptr<ElfFile> reordered_;
  std::optional<FrameIndex> index_;
  std::deque<UnwindRule> rules_;
  // By the address that each was found for. libdw may give a rule too low a start, but not a wrong
  // end.
  absl::btree_map<uint64_t, const UnwindRule*> known_;
  Dwarf_CFI* eh_frame_ = nullptr;
  bool is_intact_ = true;
  bool sought_debug_frame_ = false;
  std::unique_ptr<ElfFile> debug_;
  std::unique_ptr<DwarfFile> dwarf_;
};

}  // namespace profconv::symbols
