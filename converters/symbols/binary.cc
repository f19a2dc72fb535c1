#include "converters/symbols/binary.h"

#include <optional>
#include <utility>

#include "converters/symbols/mini_debug_info.h"

namespace profconv::symbols {
namespace {

constexpr DwarfFile::Part kSourcePart = DwarfFile::Part::kSources;

std::unique_ptr<ElfFile> MoreSymbolsOf(const ElfFile& code, const Finder& finder,
                                       absl::string_view path) {
  if (DwarfFile::Has(code, kSourcePart)) return nullptr;
  std::unique_ptr<ElfFile> debug = finder.DebugFileOf(code, path);
  return debug != nullptr ? std::move(debug) : MiniDebugInfoOf(code);
}

}  // namespace

std::unique_ptr<Binary> Binary::Find(const Finder& finder, absl::string_view path,
                                     absl::string_view build_id, Wanted wanted) {
  std::unique_ptr<ElfFile> code =
      build_id.empty() ? finder.Open(finder.Rooted(path)) : finder.ByBuildId(path, build_id);
  if (code == nullptr) return nullptr;
  return std::make_unique<Binary>(finder, path, std::move(code), wanted);
}

Binary::Binary(const Finder& finder, absl::string_view path, std::unique_ptr<ElfFile> code,
               Wanted wanted)
    : wanted_(wanted),
      code_(std::move(code)),
      debug_(MoreSymbolsOf(*code_, finder, path)),
      symbols_(*code_, debug_.get()) {
  const ElfFile& file = debug_ != nullptr ? *debug_ : *code_;
  if ((wanted.lines || wanted.inlines) && DwarfFile::Has(file, kSourcePart))
    OpenSources(finder, file);
  CheckFiles();
  if (sources_ != nullptr && sources_->is_lazy()) return;
  for (ElfFile* opened : {code_.get(), debug_.get(), shared_debug_.get()}) {
    if (opened != nullptr) opened->Close();
  }
}

void Binary::CheckFiles() {
  for (const ElfFile* opened : {code_.get(), debug_.get(), shared_debug_.get()})
    is_intact_ &= opened == nullptr || opened->IsUnchanged();
}

void Binary::OpenSources(const Finder& finder, const ElfFile& file) {
  std::unique_ptr<DwarfFile> shared;
  if (const Section* link = file.Find(".gnu_debugaltlink")) {
    // Left to itself, libdw would open that file without the host, and without checking it.
    shared_debug_ = finder.SharedDebugFile(file.Contents(*link));
    if (shared_debug_ != nullptr) shared = DwarfFile::Open(*shared_debug_, kSourcePart);
    if (shared == nullptr) return;
  }
  if (std::unique_ptr<DwarfFile> own = DwarfFile::Open(file, kSourcePart))
    sources_ = std::make_unique<SourceIndex>(std::move(own), std::move(shared), finder.host());
}

void Binary::Prepare(absl::Span<const uint64_t> offsets, int threads) {
  if (sources_ == nullptr) return;
  std::vector<uint64_t> addresses;
  for (const uint64_t offset : offsets) {
    if (const std::optional<uint64_t> address = code_->AddressOf(offset))
      addresses.push_back(*address);
  }
  prepared_.LookUp(*sources_, addresses, threads);
  CheckFiles();
}

absl::Span<const SourceFrame> Binary::AtOffset(uint64_t offset) {
  const std::optional<uint64_t> address = code_->AddressOf(offset);
  return address.has_value() ? AtAddress(*address) : absl::Span<const SourceFrame>();
}

absl::Span<const SourceFrame> Binary::AtAddress(uint64_t address) {
  const SymbolTable::Hit* symbol = symbols_.Find(address);
  if (symbol == nullptr) return {};
  frames_.assign(1, {});
  if (const std::vector<SourceFrame>* known = prepared_.Find(address)) {
    frames_ = *known;
  } else if (sources_ != nullptr) {
    sources_->Describe(address, frames_);
    CheckFiles();
  }
  if (!is_intact_) return {};
  // The symbol names the host, so that a function has one name with and without DWARF.
  frames_[0].function = symbol->name;
  frames_[0].symbol = symbol->mangled;
  frames_[0].own_file = symbol->unit;
  if (!symbol->unit.empty()) frames_[0].start_line = 0;
  if (!wanted_.inlines) frames_.resize(1);
  std::erase_if(frames_, [](const SourceFrame& frame) { return frame.function.empty(); });
  if (!wanted_.lines) {
    for (SourceFrame& frame : frames_) {
      frame.file = {};
      frame.line = 0;
    }
  }
  return frames_;
}

}  // namespace profconv::symbols
