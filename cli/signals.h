#pragma once

#include "absl/strings/string_view.h"

namespace profconv::cli {

// Sees to it that no partial output stays when a signal, or a lack of memory, ends the program.
void CleanUpOnAbruptEnd();

// Ends the program at once, with status 1, no partial output, and a message that names the file at
// hand. It allocates nothing.
[[noreturn]] void EndWith(absl::string_view cause);

}  // namespace profconv::cli
