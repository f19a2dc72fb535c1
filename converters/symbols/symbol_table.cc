#include "converters/symbols/symbol_table.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "converters/model/intern/row_index.h"
#include "converters/model/intern/text_cache.h"
#include "converters/symbols/demangle.h"
#include "converters/symbols/plt.h"

namespace profconv::symbols {
namespace {

// How many symbols to look back for one that covers an address. Hand-written code has entry
// points inside functions.
constexpr size_t kMaxNestedSymbols = 8;

bool NamesAPlace(const GElf_Sym& symbol, const Section& section) {
  if ((section.header.sh_flags & SHF_ALLOC) == 0) return false;
  const int type = GELF_ST_TYPE(symbol.st_info);
  if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT) return true;
  const int visibility = GELF_ST_VISIBILITY(symbol.st_other);
  return type == STT_NOTYPE && (section.header.sh_flags & SHF_EXECINSTR) != 0 &&
         visibility != STV_HIDDEN && visibility != STV_INTERNAL;
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile& code, const ElfFile* debug) {
  complete_ = (debug != nullptr && AddSection(*debug, SHT_SYMTAB)) || AddSection(code, SHT_SYMTAB);
  AddSection(code, SHT_DYNSYM);
  for (const Stub& stub : StubsOf(code)) {
    symbols_.push_back({stub.start, stub.end, stub.target, nullptr, STB_GLOBAL, true, true});
  }
  ForgetUnitsOfUniqueNames();
  std::stable_sort(symbols_.begin(), symbols_.end(),
                   [](const Symbol& a, const Symbol& b) { return a.start < b.start; });
  SetMissingSizes();
}

bool SymbolTable::AddSection(const ElfFile& file, uint32_t type) {
  const std::vector<Section>& sections = file.sections();
  const auto table = std::find_if(sections.begin(), sections.end(), [&](const Section& section) {
    return section.header.sh_type == type;
  });
  if (table == sections.end()) return false;
  const int machine = file.header().e_machine;
  const bool marks_code = machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV;
  Elf_Data* data = elf_getdata(table->handle, nullptr);
  GElf_Sym symbol;
  const char* unit = nullptr;  // A file's symbol stands before the local symbols of that file.
  for (int index = 1; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
      unit = elf_strptr(file.handle(), table->header.sh_link, symbol.st_name);
    if (symbol.st_shndx >= std::min<size_t>(sections.size(), SHN_LORESERVE)) continue;
    const Section& section = sections[symbol.st_shndx];
    if (!NamesAPlace(symbol, section)) continue;
    const char* name = elf_strptr(file.handle(), table->header.sh_link, symbol.st_name);
    // "$x", "$d" and the like say where code and data begin.
    if (name == nullptr || name[0] == '\0' || (marks_code && name[0] == '$')) continue;
    uint64_t start = symbol.st_value;
    if (machine == EM_ARM && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
      start &= ~uint64_t{1};  // The mark of Thumb code.
    const bool sized = symbol.st_size != 0;
    const uint64_t end =
        sized ? start + symbol.st_size : section.header.sh_addr + section.header.sh_size;
    const auto binding = static_cast<uint8_t>(GELF_ST_BIND(symbol.st_info));
    symbols_.push_back(
        {start, end, name, binding == STB_LOCAL ? unit : nullptr, binding, sized, false});
  }
  return true;
}

void SymbolTable::ForgetUnitsOfUniqueNames() {
  RowIndex first_with_name;
  first_with_name.Reserve(symbols_.size());
  std::vector<bool> is_repeated(symbols_.size());
  for (uint32_t index = 0; index < symbols_.size(); ++index) {
    if (symbols_[index].unit == nullptr) continue;
    const absl::string_view name = symbols_[index].name;
    const uint32_t first = first_with_name.FindOrInsert(
                               TextCache::Hash(name), index + 1,
                               [&](uint32_t known) { return symbols_[known - 1].name == name; }) -
                           1;
    if (first != index) is_repeated[first] = is_repeated[index] = true;
  }
  for (size_t index = 0; index < symbols_.size(); ++index) {
    if (!is_repeated[index]) symbols_[index].unit = nullptr;
  }
}

// A symbol without a size reaches to the next. So of several at one address, only the last gets
// one.
void SymbolTable::SetMissingSizes() {
  for (size_t index = 0; index + 1 < symbols_.size(); ++index) {
    Symbol& symbol = symbols_[index];
    if (!symbol.sized) symbol.end = std::min(symbol.end, symbols_[index + 1].start);
  }
}

SymbolTable::Hit SymbolTable::ChooseAlias(size_t last) const {
  Hit best;
  std::tuple<bool, bool, bool, int64_t, size_t> best_merit{false, false, false, INT64_MIN, 0};
  for (size_t index = last + 1; index-- > 0 && symbols_[index].start == symbols_[last].start;) {
    const Symbol& symbol = symbols_[index];
    std::string name = Demangle(symbol.name);
    if (symbol.is_stub) name += "@plt";
    const auto underscores = static_cast<int64_t>(name.find_first_not_of('_'));
    const std::tuple merit(symbol.end > symbol.start, symbol.binding != STB_WEAK,
                           symbol.binding == STB_GLOBAL, -underscores, name.size());
    if (merit < best_merit) continue;
    best_merit = merit;
    const bool is_mangled = !symbol.is_stub && name != symbol.name;
    best = {std::move(name), symbol.start, symbol.end, is_mangled ? symbol.name : "",
            absl::NullSafeStringView(symbol.unit)};
  }
  return best;
}

std::optional<uint64_t> SymbolTable::AddressOf(absl::string_view name) const {
  for (const Symbol& symbol : symbols_) {
    if (symbol.name == name) return symbol.start;
  }
  return std::nullopt;
}

const SymbolTable::Hit* SymbolTable::Find(uint64_t address) {
  auto after = symbols_.end();
  uint64_t bound = address;
  for (size_t tried = 0; tried < kMaxNestedSymbols; ++tried) {
    after = std::upper_bound(symbols_.begin(), after, bound,
                             [](uint64_t at, const Symbol& symbol) { return at < symbol.start; });
    if (after == symbols_.begin()) break;
    const size_t last = after - symbols_.begin() - 1;
    const auto [known, added] = hits_.try_emplace(last);
    if (added) known->second = ChooseAlias(last);
    if (address < known->second.end) return &known->second;
    if (known->second.start == 0) break;
    bound = known->second.start - 1;
  }
  return nullptr;
}

}  // namespace profconv::symbols
