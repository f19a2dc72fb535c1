// How perf names events and binaries, in all of its layouts.

#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace profconv::perf {

// The unit of an event's period: "nanoseconds" for the two clocks and time off the cpu, else
// "count".
absl::string_view UnitOfEvent(absl::string_view event);

// Whether code in this binary, or at this address, is the kernel's.
bool IsKernel(absl::string_view binary, uint64_t address);

// What to call a frame that has no symbol: "[libfoo.so]" for /usr/lib/libfoo.so, "[vdso]" for
// [vdso], and "[unknown]" if the binary is not known either. Mark such a frame ir::UNRESOLVED.
std::string UnresolvedName(absl::string_view binary);

// Removes the "+0x1f" after a symbol or a binary.
absl::string_view WithoutOffset(absl::string_view name);

}  // namespace profconv::perf
