#pragma once

#include <memory>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/io/input.h"
#include "converters/io/sink.h"

namespace profconv {

bool IsGzip(absl::string_view head);

// Unpacks a whole zlib stream. False unless it fills `out` exactly.
bool InflateZlib(absl::string_view packed, absl::Span<char> out);

// The checksum of gzip, which starts at 0.
uint32_t Crc32(uint32_t so_far, absl::string_view bytes);

// Reads one gzip stream, or several in a row. One that is cut short is an error.
std::unique_ptr<Decoder> GzipSource(std::unique_ptr<Input> packed);

std::unique_ptr<Sink> GzipSink(std::unique_ptr<Sink> packed);

}  // namespace profconv
