// The binary behind a line of a memory map, if there is proof that it is the one that was profiled.
//
// Such a line has a path and seldom a build id, and the file at that path may have been rebuilt or
// be another machine's. But a return address follows a call instruction, which in another build is
// seldom so by chance.

#pragma once

#include <cstdint>
#include <memory>

#include "absl/types/span.h"
#include "converters/symbols/binary.h"
#include "converters/symbols/memory_map.h"

namespace profconv::symbols {

// Whether its code shows that a file is not the one that was sampled. `offsets` are distinct places
// in the file that frames were at, and `returns` are those that are return addresses.
bool IsOtherBuild(const ElfFile& file, absl::Span<const uint64_t> offsets,
                  absl::Span<const uint64_t> returns);

// `returns` are the distinct return addresses in `code`. Null if there is no file or no proof.
std::unique_ptr<Binary> FindMappedBinary(const Finder& finder, const MappedCode& code,
                                         absl::Span<const uint64_t> returns, Wanted wanted);

}  // namespace profconv::symbols
