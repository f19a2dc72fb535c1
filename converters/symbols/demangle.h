// Symbols as perf prints them.

#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace profconv::symbols {

// A C++, Rust or OCaml symbol as in source, with no parameters, return type, hash or clone suffix:
// "_ZN6bakery4BakeEd.cold" is "bakery::Bake". Any other symbol stays as it is.
std::string Demangle(absl::string_view symbol);

// "Ljava/lang/String;charAt(I)C", from perf's agent for Java, is "java.lang.String.charAt(int)".
// Any other name stays as it is.
std::string DemangleJava(absl::string_view name);

}  // namespace profconv::symbols
