// Reads a recording by starting `perf script` and reading the text that it prints.

#pragma once

#include "absl/status/statusor.h"
#include "converters/plugin/reader.h"

namespace profconv::perf_data {

// Whether perf can be started.
bool HasPerf(const RegularFile& file, const Host& host);

// `is_stream` says that the file was written by `perf record -o -`.
absl::StatusOr<Profile> ReadThroughPerf(const RegularFile& file, bool is_stream,
                                        const ReadContext& context);

}  // namespace profconv::perf_data
