#include "converters/base/demangle.h"

#include <array>
#include <csetjmp>
#include <cstdint>

// The two functions of libiberty that are used. Some systems have the library without its headers.
extern "C" {
using DemangledPiece = void (*)(const char* piece, size_t size, void* state);
// NOLINTBEGIN(readability-identifier-naming)
int rust_demangle_callback(const char* symbol, int options, DemangledPiece take, void* state);
int cplus_demangle_v3_callback(const char* symbol, int options, DemangledPiece take, void* state);
// NOLINTEND(readability-identifier-naming)
}

namespace profconv {

// The classes of ASCII characters, which the Rust demangler looks up. libiberty's own table is
// under the LGPL, with no exception for static linking. With this one in its place, that one is not
// linked.
[[gnu::weak]] extern const std::array<uint16_t, 256> kCharacterClasses asm("_sch_istable");
constinit const std::array<uint16_t, 256> kCharacterClasses = [] {
  std::array<uint16_t, 256> classes{};
  for (int c = 0; c < 128; ++c) {
    const bool digit = c >= '0' && c <= '9';
    const bool lower = c >= 'a' && c <= 'z';
    const bool upper = c >= 'A' && c <= 'Z';
    const bool printable = c >= ' ' && c <= '~';
    const bool space = c == ' ' || (c >= '\t' && c <= '\r');
    const bool line_end = c == '\n' || c == '\r';
    // From the lowest bit on, in the order of safe-ctype.h.
    const bool bits[] = {c == ' ' || c == '\t',
                         !printable,
                         digit,
                         lower,
                         printable,
                         printable && !digit && !lower && !upper && !space,
                         space,
                         upper,
                         digit || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'),
                         lower || upper || c == '_',
                         line_end,
                         c == 0 || (space && !line_end)};
    for (size_t bit = 0; bit < std::size(bits); ++bit) classes[c] |= bits[bit] ? 1 << bit : 0;
  }
  return classes;
}();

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

bool Expand(decltype(rust_demangle_callback)* demangler, const char* symbol, int options,
            Expansion& expansion) {
  expansion.text.clear();
  if (setjmp(expansion.give_up) != 0) return false;  // NOLINT(cert-err52-cpp)
  return demangler(symbol, options, AppendExpansion, &expansion) != 0;
}

}  // namespace

std::string DemangleSymbol(const std::string& symbol, Parameters parameters) {
  constexpr int kWithParameters = 1 | 2;  // DMGL_PARAMS and DMGL_ANSI.
  const int options = parameters == Parameters::kKept ? kWithParameters : 0;
  Expansion expansion;
  // Rust's older symbols are valid C++ too, so Rust goes first.
  const bool known = Expand(rust_demangle_callback, symbol.c_str(), options, expansion) ||
                     Expand(cplus_demangle_v3_callback, symbol.c_str(), options, expansion);
  return known ? expansion.text : "";
}

}  // namespace profconv
