// Converts many files, each to a file of its own.

#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"

namespace profconv {

struct BatchOptions {
  std::string folder;
  std::string report;   // A file for one line of JSON about each input.
  bool update = false;  // Pass over an input whose output was made from it with the same flags.
};

struct BatchCounts {
  std::string to;
  size_t converted = 0;
  size_t up_to_date = 0;
  size_t failed = 0;
  Diagnostics diagnostics;  // Of the search for inputs.
};

// If every section is asked for, each section gets a file and an outcome of its own. An input that
// fails is counted, and its outcome goes to the observer. An error concerns the batch as a whole.
absl::StatusOr<BatchCounts> ConvertBatch(const InputList& list, const BatchOptions& batch,
                                         const ConvertOptions& options);

}  // namespace profconv
