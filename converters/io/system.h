// The calls that only Linux has.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace profconv {

// How many cores this process may run on.
int CountCores();

// Makes a pipe larger, so that its writer can run on while a block is parsed. Does nothing to other
// kinds of file.
void EnlargePipe(int descriptor);

// ext4 gives a new file the inode of a deleted one, but another generation. 0 if it is not known.
uint32_t GenerationOfInode(int descriptor);

// This process's vdso as an ELF file, or the empty text.
absl::string_view OwnVdsoImage();

// When the clock of perf's samples showed 0 in this boot, in nanoseconds since the Unix epoch.
// `clock_id` is that of `perf record -k`. Nothing if this user may not use perf.
std::optional<int64_t> OriginOfPerfClock(std::optional<int> clock_id);

// The time of day, in nanoseconds since the Unix epoch.
int64_t WallClock();

}  // namespace profconv
