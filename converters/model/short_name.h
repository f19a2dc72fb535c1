// Shortens the names of functions, so that the function's own name is the last part to go.

#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace profconv {

// `name` without template arguments, parameters, qualifiers and return type:
//
//   void std::vector<int>::resize<8>(size_t) const   becomes   std::vector::resize
//
// Brackets that are part of a name stay, as in operator(), (anonymous namespace), Go's
// http.(*Client).Do and Java's Main.<init>. `filler` is put into each pair of brackets that is
// emptied: with "…" the result is std::vector<…>::resize<…>(…). Without it the brackets go too.
std::string ShortName(absl::string_view name, absl::string_view filler = "");

// The number of characters in UTF-8 text.
size_t CountCharacters(absl::string_view text);

// A name of at most `room` characters, in which "…" stands for what was cut. Outer scopes are cut
// first, then the end of the function's own name. `name` is UTF-8.
std::string CutName(absl::string_view name, size_t room);

// `name` if it has at most `room` characters, and else as much of its ShortName() as fits.
std::string FitName(absl::string_view name, size_t room);

}  // namespace profconv
