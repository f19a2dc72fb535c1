// Reads a recording without perf: its records are cut out, put in order of time, and replayed.

#pragma once

#include "absl/status/statusor.h"
#include "converters/formats/perf_data/header.h"
#include "converters/plugin/reader.h"

namespace profconv::perf_data {

// `data` has the records. A stream's records add to its header.
absl::StatusOr<Profile> ReadRecords(Source& data, Header& header, const ReadContext& context);

}  // namespace profconv::perf_data
