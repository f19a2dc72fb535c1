// The kernel's list of its symbols, as in /proc/kallsyms:
//
//   ffffffff81000000 T _text
//   ffffffffc0a01010 t nf_hook<tab>[nf_tables]

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/plugin/host.h"

namespace profconv::symbols {

class Kallsyms {
 public:
  struct Symbol {
    uint64_t address;
    absl::string_view name;
    absl::string_view module;  // Empty for the kernel itself.
  };

  // Null if the file cannot be read, or hides its addresses, as it does from most users.
  static std::unique_ptr<Kallsyms> Read(const Host& host, const std::string& path);

  // Of a symbol of the kernel itself.
  std::optional<uint64_t> AddressOf(absl::string_view name) const;
  // The last symbol at or before an address, or null.
  const Symbol* Find(uint64_t address) const;
  // The first symbol at or after an address, or null.
  const Symbol* From(uint64_t address) const;

 private:
  void AddLine(absl::string_view line);

  std::string text_;
  std::vector<Symbol> symbols_;
};

}  // namespace profconv::symbols
