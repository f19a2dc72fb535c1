#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/commands/inputs.h"
#include "converters/plugin/format_table.h"

namespace profconv {

// The path of each input's output: its place below `folder`, with the format's extension for any
// that profiles usually have. It is a usage error if two outputs clash, or if one would replace an
// input or `report`. An input that is known to be unreadable gets an empty path.
absl::StatusOr<std::vector<std::string>> PlanOutputs(absl::Span<const InputFile> inputs,
                                                     const std::string& folder,
                                                     const std::string& report,
                                                     const OutputFormat& output_format,
                                                     const FormatTable& formats);

}  // namespace profconv
