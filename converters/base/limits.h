// Every limit on input, in one place. Each is far above anything real, and docs/limits.md lists
// them.

#pragma once

#include <cstddef>

namespace profconv {

inline constexpr size_t kMaxLineBytes = size_t{64} << 20;
inline constexpr size_t kMaxStackFrames = 65536;
// An unpacked pprof message or JSON document, which is held in memory whole.
inline constexpr size_t kMaxMessageBytes = (size_t{2} << 30) - 1;
inline constexpr size_t kMaxIrFrameBytes = size_t{128} << 20;
inline constexpr size_t kMaxSampleTypes = 4096;
// Entries in one column of the IR. Protocol Buffers index them with an int.
inline constexpr size_t kMaxColumnEntries = size_t{1} << 30;
// Layers of gzip and zstd around one input.
inline constexpr int kMaxCompressionLayers = 4;

}  // namespace profconv
