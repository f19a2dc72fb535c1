// Reading a format that another program turns into text.

#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "converters/engine/read.h"

namespace profconv {

// `format` has a ToolReader, and `head` is a copy of the beginning of `input`.
absl::StatusOr<ReadResult> ReadWithTool(Input& input, absl::string_view head, const Format& format,
                                        const ReadOptions& options);

}  // namespace profconv
