#include "converters/symbols/kallsyms.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace profconv::symbols {

std::unique_ptr<Kallsyms> Kallsyms::Read(const Host& host, const std::string& path) {
  auto list = std::make_unique<Kallsyms>();
  list->text_ = host.ReadWhole(path);
  constexpr size_t kUsualLineBytes = 36;
  list->symbols_.reserve(list->text_.size() / kUsualLineBytes);
  for (absl::string_view rest = list->text_; !rest.empty();) {
    const size_t end = std::min(rest.find('\n'), rest.size());
    list->AddLine(rest.substr(0, end));
    rest = absl::ClippedSubstr(rest, end + 1);
  }
  const auto is_before = [](const Symbol& a, const Symbol& b) { return a.address < b.address; };
  std::vector<Symbol>& symbols = list->symbols_;
  // The kernel's own are in order already. Those of modules follow.
  const auto sorted = std::is_sorted_until(symbols.begin(), symbols.end(), is_before);
  std::stable_sort(sorted, symbols.end(), is_before);
  std::inplace_merge(symbols.begin(), sorted, symbols.end(), is_before);
  return symbols.empty() ? nullptr : std::move(list);
}

void Kallsyms::AddLine(absl::string_view line) {
  Symbol symbol{};
  line.remove_prefix(std::from_chars(line.begin(), line.end(), symbol.address, 16).ptr -
                     line.data());
  if (symbol.address == 0 || line.size() < 4 || line[3] == '$') return;
  const char kind = static_cast<char>(line[1] | ' ');  // In lower case.
  if (kind != 't' && kind != 'w' && kind != 'd' && kind != 'b') return;
  symbol.name = line.substr(3);
  if (const size_t tab = line.back() == ']' ? symbol.name.rfind('[') : line.npos;
      tab != line.npos && tab > 0) {
    symbol.module = absl::StripSuffix(symbol.name.substr(tab + 1), "]");
    symbol.name = symbol.name.substr(0, tab - 1);
  }
  if (!symbol.name.empty()) symbols_.push_back(symbol);
}

std::optional<uint64_t> Kallsyms::AddressOf(absl::string_view name) const {
  for (const Symbol& symbol : symbols_) {
    if (symbol.name == name && symbol.module.empty()) return symbol.address;
  }
  return std::nullopt;
}

const Kallsyms::Symbol* Kallsyms::Find(uint64_t address) const {
  const auto after =
      std::upper_bound(symbols_.begin(), symbols_.end(), address,
                       [](uint64_t at, const Symbol& symbol) { return at < symbol.address; });
  return after == symbols_.begin() ? nullptr : &after[-1];
}

const Kallsyms::Symbol* Kallsyms::From(uint64_t address) const {
  const auto first =
      std::lower_bound(symbols_.begin(), symbols_.end(), address,
                       [](const Symbol& symbol, uint64_t at) { return symbol.address < at; });
  return first == symbols_.end() ? nullptr : &*first;
}

}  // namespace profconv::symbols
