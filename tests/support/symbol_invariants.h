// What must hold for any bytes in the files that give addresses their names, and in those names.

#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace profconv::test {

// Names addresses by the symbols, the PLT and the DWARF of an ELF file.
absl::Status CheckElf(absl::string_view bytes);
// Unwinds by the tables of an ELF file. Every walk must end.
absl::Status CheckUnwinding(absl::string_view bytes);

absl::Status CheckKallsyms(absl::string_view bytes);
// A perf-PID.map and a jit-PID.dump.
absl::Status CheckPerfMap(absl::string_view bytes);
absl::Status CheckJitDump(absl::string_view bytes);

absl::Status CheckSourceMap(absl::string_view bytes);

// Demangles and shortens one name.
absl::Status CheckName(absl::string_view name);

}  // namespace profconv::test
