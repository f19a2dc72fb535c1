// A .pcir file. docs/ir.md has the whole description.
//
//   file  = magic version {size message} end
//
// Numbers are 32 bits, little-endian. Each message is a part of one profconv.ir.Profile, and
// merging them in order gives the whole.

#pragma once

#include <cstdint>

#include "absl/strings/string_view.h"

namespace profconv::pcir {

// As in PNG, a transfer that treats the file as text changes it.
inline constexpr absl::string_view kMagic = "\x89PCIR\r\n\x1a";
inline constexpr uint32_t kVersion = 1;
inline constexpr uint32_t kEnd = 0xffffffff;

}  // namespace profconv::pcir
