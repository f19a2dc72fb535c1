// Reads the samples of a pprof file, on all threads.

#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/common/protobuf/wire.h"
#include "converters/formats/pprof/table_reader.h"
#include "converters/model/builder.h"

namespace profconv::pprof {

inline bool IsSample(const protobuf::Field& field) {
  return field.number == pprof_wire::Profile::kSampleFieldNumber && field.type == protobuf::kBytes;
}

// Each of `blocks` is some whole fields of the file, of which those that are no samples are passed
// over.
absl::Status ReadSamples(absl::Span<const absl::string_view> blocks, TableReader& tables,
                         ProfileBuilder& builder, int threads);

}  // namespace profconv::pprof
