// What an input holds, for `profconv info`.

#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/commands/inputs.h"
#include "converters/commands/job.h"
#include "converters/model/function_weights.h"

namespace profconv {

struct Inspection {
  std::string input;
  ReadResult input_read;
  // All of the default sample type, heaviest first.
  std::vector<FunctionWeight> top_self;
  std::vector<FunctionWeight> top_total;
  // For each key of a label, how many values it has.
  std::map<std::string, size_t> labels;
};

// "exact", "estimated" or "inclusive".
absl::string_view AccuracyName(const ir::SampleType& type);

// Each list has at most `top` entries.
absl::StatusOr<Inspection> Inspect(const InputFile& input, const ConvertOptions& options,
                                   size_t top);

}  // namespace profconv
