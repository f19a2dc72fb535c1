// What an input holds, for `profconv info`.

#pragma once

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"
#include "converters/report/function_table.h"
#include "converters/report/overview.h"

namespace profconv {

struct Inspection {
  std::string input;
  ReadResult input_read;
  FunctionTable functions;
  Overview overview;
};

// "exact", "estimated" or "inclusive".
absl::string_view AccuracyName(const ir::SampleType& type);

// Reads the inputs on all threads, and calls `show` for each in their order, with an error that
// names the input if it cannot be read. `show` returns false to stop.
absl::Status Inspect(absl::Span<const InputFile> inputs, const ConvertOptions& options,
                     absl::FunctionRef<bool(const absl::StatusOr<Inspection>&)> show);

}  // namespace profconv
