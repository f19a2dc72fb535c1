// The limits on input that several formats share. Each is far above anything real, and
// docs/limits.md lists them.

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
// Events of a group in perf's tables, or of a callgrind file. Each row has a value for each.
inline constexpr size_t kMaxEvents = 64;
// Labels of one sample, in the formats whose text can list any number.
inline constexpr size_t kMaxLabels = 256;
// A name this long counts against the memory limit at each use. It is stored only once, but each
// use takes the time to find it, and a file can refer to it in a few bytes.
inline constexpr size_t kHugeNameBytes = size_t{2} << 10;
// Arrays and objects inside each other. The formats that are read need six.
inline constexpr size_t kMaxJsonNesting = 256;
// The memory that an input may expand to: a fixed amount, plus an amount for each stored byte.
inline constexpr size_t kBudgetBytes = size_t{1} << 30;
inline constexpr size_t kBudgetPerStoredByte = 256;
// What compressed data may unpack to: a fixed amount, plus an amount for each byte that has been
// used so far. Time follows lines as much as bytes, so each line end counts for several.
inline constexpr uint64_t kUnpackedBytes = uint64_t{128} << 20;
inline constexpr uint64_t kUnpackedPerPackedByte = 2048;
inline constexpr uint64_t kBytesPerLineEnd = 64;

// The size of an output before compression: kBudgetBytes, plus this for each stored byte of input.
inline constexpr uint64_t kOutputPerStoredByte = 1024;

// Layers of gzip and zstd around one input.
inline constexpr int kMaxCompressionLayers = 4;

}  // namespace profconv
