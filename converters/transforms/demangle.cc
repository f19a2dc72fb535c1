#include "converters/transforms/demangle.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/demangle.h"
#include "converters/transforms/tables.h"

namespace profconv {

std::string Demangled(absl::string_view symbol) {
  // Mach-O puts one more underscore in front.
  if (absl::StartsWith(symbol, "__Z") || absl::StartsWith(symbol, "__R")) symbol.remove_prefix(1);
  if (!absl::StartsWith(symbol, "_Z") && !absl::StartsWith(symbol, "_R")) return "";
  const size_t end = std::min(
      {symbol.find_first_of(absl::string_view("@+ \0", 4)), symbol.find("_["), symbol.size()});
  const std::string name = DemangleSymbol(std::string(symbol.substr(0, end)), Parameters::kKept);
  return name.empty() ? "" : absl::StrCat(name, symbol.substr(end));
}

void Demangle(Profile& profile) {
  ir::Functions& table = *profile.mutable_data().mutable_functions();
  for (int row = 1; row < table.name_size(); ++row) {
    const StringId symbol = table.name(row) != 0 ? table.name(row) : table.system_name(row);
    const std::string name = Demangled(profile.string(symbol));
    if (name.empty()) continue;
    if (table.system_name(row) == 0) table.set_system_name(row, symbol);
    table.set_name(row, AppendString(name, profile));
  }
}

}  // namespace profconv
