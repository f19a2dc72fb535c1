#pragma once

#include "absl/strings/string_view.h"

namespace profconv::cli {

// Makes sure that no partial output is left when a signal, or a lack of memory, ends the program.
void CleanUpOnAbruptEnd();

// Names the file that the calling thread works on, for the message if memory runs out.
void NameWorkOfThread(absl::string_view file);

}  // namespace profconv::cli
