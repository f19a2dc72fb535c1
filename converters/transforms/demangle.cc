#include "converters/transforms/demangle.h"

#define HAVE_DECL_BASENAME 1  // Or libiberty declares it again, in a way that C++ rejects.
#include <libiberty/demangle.h>

#include <algorithm>
#include <csetjmp>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace profconv {
namespace {

// A symbol can refer back to its own parts, so that a short one expands to gigabytes.
constexpr size_t kMaxDemangledBytes = size_t{64} << 10;

struct Expansion {
  std::string text;
  std::jmp_buf give_up;
};

// libiberty offers no other way to stop. The jump leaves only C functions, so it skips no
// destructor.
void AppendExpansion(const char* piece, size_t size, void* state) {
  Expansion& expansion = *static_cast<Expansion*>(state);
  if (expansion.text.size() + size > kMaxDemangledBytes)
    std::longjmp(expansion.give_up, 1);  // NOLINT(cert-err52-cpp)
  expansion.text.append(piece, size);
}

bool Expand(decltype(rust_demangle_callback)* demangler, const char* symbol, Expansion& expansion) {
  expansion.text.clear();
  if (setjmp(expansion.give_up) != 0) return false;  // NOLINT(cert-err52-cpp)
  return demangler(symbol, DMGL_PARAMS | DMGL_ANSI, AppendExpansion, &expansion) != 0;
}

}  // namespace

std::string Demangled(absl::string_view symbol) {
  // Mach-O puts one more underscore in front.
  if (absl::StartsWith(symbol, "__Z") || absl::StartsWith(symbol, "__R")) symbol.remove_prefix(1);
  if (!absl::StartsWith(symbol, "_Z") && !absl::StartsWith(symbol, "_R")) return "";
  const size_t end = std::min(
      {symbol.find_first_of(absl::string_view("@+ \0", 4)), symbol.find("_["), symbol.size()});
  const std::string bare(symbol.substr(0, end));
  Expansion expansion;
  // Rust's older symbols are valid C++ too, so Rust goes first.
  if (!Expand(rust_demangle_callback, bare.c_str(), expansion) &&
      !Expand(cplus_demangle_v3_callback, bare.c_str(), expansion)) {
    return "";
  }
  return absl::StrCat(expansion.text, symbol.substr(end));
}

void Demangle(Profile& profile) {
  ir::Functions& table = *profile.mutable_data().mutable_functions();
  for (int row = 1; row < table.name_size(); ++row) {
    const StringId symbol = table.name(row) != 0 ? table.name(row) : table.system_name(row);
    std::string name = Demangled(profile.string(symbol));
    if (name.empty()) continue;
    if (table.system_name(row) == 0) table.set_system_name(row, symbol);
    table.set_name(row, profile.string_count());
    profile.mutable_data().add_strings(std::move(name));
  }
}

}  // namespace profconv
