#pragma once

#include <memory>

#include "absl/strings/string_view.h"
#include "converters/io/input.h"
#include "converters/io/sink.h"

namespace profconv {

bool IsGzip(absl::string_view head);

// Reads one gzip stream, or several in a row. One that is cut short is an error.
std::unique_ptr<Decoder> GzipSource(std::unique_ptr<Input> packed);

std::unique_ptr<Sink> GzipSink(std::unique_ptr<Sink> packed);

}  // namespace profconv
