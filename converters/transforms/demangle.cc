#include "converters/transforms/demangle.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/demangle.h"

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
  for (FunctionId id = 1; id < profile.function_count(); ++id) {
    Function function = profile.function(id);
    const StringId symbol = function.name != 0 ? function.name : function.system_name;
    const std::string name = Demangled(profile.string(symbol));
    if (name.empty()) continue;
    if (function.system_name == 0) function.system_name = symbol;
    function.name = profile.AddString(name);
    profile.SetFunction(id, function);
  }
}

}  // namespace profconv
