#pragma once

namespace profconv::cli {

// Sees to it that no partial output stays when a signal, or a lack of memory, ends the program.
void CleanUpOnAbruptEnd();

}  // namespace profconv::cli
