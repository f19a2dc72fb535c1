#include "converters/symbols/demangle.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "converters/base/demangle.h"

namespace profconv::symbols {
namespace {

// "Stdlib__list__map_12", after "caml", is "Stdlib.list.map_12". "$2b" is a plus.
std::string DemangleOcaml(absl::string_view rest) {
  std::string name;
  while (!rest.empty()) {
    if (absl::ConsumePrefix(&rest, "__")) {
      name += '.';
    } else if (rest.size() >= 3 && rest[0] == '$' && absl::ascii_isxdigit(rest[1]) &&
               absl::ascii_isxdigit(rest[2])) {
      name += absl::HexStringToBytes(rest.substr(1, 2));
      rest.remove_prefix(3);
    } else {
      name += rest[0];
      rest.remove_prefix(1);
    }
  }
  return name;
}

// Removes one type from the front of a JVM signature. Empty if there is none.
std::string TakeJavaType(absl::string_view& rest) {
  constexpr absl::string_view kLetters = "BCDFIJSZ";
  constexpr absl::string_view kTypes[] = {"byte", "char", "double", "float",
                                          "int",  "long", "short",  "boolean"};
  std::string arrays;
  while (absl::ConsumePrefix(&rest, "[")) arrays += "[]";
  if (rest.empty()) return "";
  if (const size_t index = kLetters.find(rest[0]); index != kLetters.npos) {
    rest.remove_prefix(1);
    return absl::StrCat(kTypes[index], arrays);
  }
  const size_t end = rest.find(';');
  if (rest[0] != 'L' || end == rest.npos) return "";
  const std::string type = absl::StrReplaceAll(rest.substr(1, end - 1), {{"/", "."}});
  rest.remove_prefix(end + 1);
  return type + arrays;
}

}  // namespace

std::string Demangle(absl::string_view symbol) {
  if (absl::StartsWith(symbol, "caml") && symbol.size() > 4 && absl::ascii_isupper(symbol[4]))
    return DemangleOcaml(symbol.substr(4));
  std::string text(symbol);
  if (!absl::StartsWith(symbol, "_Z") && !absl::StartsWith(symbol, "_R")) return text;
  const std::string demangled = DemangleSymbol(text, Parameters::kDropped);
  return demangled.empty() ? text : demangled;
}

std::string DemangleJava(absl::string_view name) {
  absl::string_view rest = name;
  const std::string owner = absl::StartsWith(name, "L") ? TakeJavaType(rest) : "";
  const size_t open = rest.find('(');
  if (owner.empty() || open == rest.npos) return std::string(name);
  const absl::string_view method = rest.substr(0, open);
  rest.remove_prefix(open + 1);
  std::vector<std::string> parameters;
  while (!absl::StartsWith(rest, ")")) {
    if (parameters.emplace_back(TakeJavaType(rest)).empty()) return std::string(name);
  }
  return absl::StrCat(owner, ".", method, "(", absl::StrJoin(parameters, ", "), ")");
}

}  // namespace profconv::symbols
