// gzip and zstd, in both directions, around any format.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "converters/io/input.h"
#include "converters/io/sink.h"
#include "converters/io/source.h"

namespace profconv {

enum class Compression { kNone, kGzip, kZstd };

// Whether `head` starts with the magic number of a compressor, supported or not.
bool LooksPacked(absl::string_view head);

// The bytes of `source`, less the layers of compression that their content shows.
absl::StatusOr<std::unique_ptr<Input>> Decompressed(std::unique_ptr<Source> source);

// A sink that compresses into `sink`, and closes it when it is closed itself.
std::unique_ptr<Sink> Compressing(Compression compression, std::unique_ptr<Sink> sink);

}  // namespace profconv
