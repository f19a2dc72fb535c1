// The symbols of one binary, by address.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"
#include "converters/symbols/elf_file.h"

namespace profconv::symbols {

class SymbolTable {
 public:
  struct Hit {
    std::string name;  // Demangled.
    uint64_t start = 0;
    uint64_t end = 0;
    absl::string_view mangled;  // Empty if it is the name.
    absl::string_view unit;     // The source file of a static function, if another has its name.
  };

  // Reads .symtab, from `debug` if `code` has none, then .dynsym and the stubs of the PLT.
  // `debug` may be null. Both files must outlive the table.
  SymbolTable(const ElfFile& code, const ElfFile* debug);

  // Null if no symbol covers the address. Of several names for one address, perf's choice.
  const Hit* Find(uint64_t address);

  std::optional<uint64_t> AddressOf(absl::string_view name) const;

  // False for a stripped binary, which names only what it exports.
  bool complete() const { return complete_; }

 private:
  struct Symbol {
    uint64_t start;
    uint64_t end;
    const char* name;
    const char* unit;  // Of a local symbol, or null.
    uint8_t binding;
    bool sized;  // Otherwise `end` is only a bound: the end of the section.
    bool is_stub;
  };

  bool AddSection(const ElfFile& file, uint32_t type);
  void SetMissingSizes();
  void ForgetUnitsOfUniqueNames();
  Hit ChooseAlias(size_t last) const;

  std::vector<Symbol> symbols_;
  absl::node_hash_map<size_t, Hit> hits_;  // By the index of the last alias.
  bool complete_ = false;
};

}  // namespace profconv::symbols
