// Names the addresses of a program or a library. This is all that most formats need of symbols/:
//
//   const symbols::Finder finder(context.host);
//   const auto binary = symbols::Binary::Find(finder, path, build_id, {.lines = true});
//   if (binary == nullptr) return;
//   for (const symbols::SourceFrame& frame : binary->AtOffset(address - start + file_offset)) ...

#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/symbols/elf_file.h"
#include "converters/symbols/finder.h"
#include "converters/symbols/source_batch.h"
#include "converters/symbols/symbol_table.h"

namespace profconv::symbols {

// What to take from DWARF. With neither, only symbol tables are read, which is much quicker.
struct Wanted {
  bool lines = false;
  bool inlines = false;
};

// One thread may use an object at a time.
class Binary {
 public:
  // Null if the binary is not there, or has another build id, which is in hexadecimal. With no
  // build id, whatever is at `path` is taken, and the caller must judge whether that is safe.
  static std::unique_ptr<Binary> Find(const Finder& finder, absl::string_view path,
                                      absl::string_view build_id, Wanted wanted);
  // For a file that is known to be the one that was at `path`. It reads all that it will need and
  // closes the files, unless they are large.
  Binary(const Finder& finder, absl::string_view path, std::unique_ptr<ElfFile> code,
         Wanted wanted);

  const ElfFile& code() const { return *code_; }
  // False if a file was overwritten while it was read. The binary then names nothing.
  bool is_intact() const { return is_intact_; }
  // False for a stripped binary with no debug file, which names only what it exports.
  bool has_all_symbols() const { return symbols_.complete(); }

  std::optional<uint64_t> AddressOf(absl::string_view symbol) const {
    return symbols_.AddressOf(symbol);
  }

  // Optional: looks up the offsets that will be asked for, on several threads.
  void Prepare(absl::Span<const uint64_t> offsets, int threads);

  // The function at an offset in the file, then any that were inlined there, outermost first.
  // Empty if no symbol covers it. For a return address, pass the offset less one. The span lasts
  // until the next call, and its texts as long as the binary.
  absl::Span<const SourceFrame> AtOffset(uint64_t offset);
  // The same for an address as the linker gave it.
  absl::Span<const SourceFrame> AtAddress(uint64_t address);

 private:
  void OpenSources(const Finder& finder, const ElfFile& file);
  void CheckFiles();

  Wanted wanted_;
  std::unique_ptr<ElfFile> code_;
  std::unique_ptr<ElfFile> debug_;
  SymbolTable symbols_;
  std::unique_ptr<ElfFile> shared_debug_;

  std::unique_ptr<SourceIndex> sources_;
  SourceBatch prepared_;
  bool is_intact_ = true;
  std::vector<SourceFrame> frames_;
};

}  // namespace profconv::symbols
