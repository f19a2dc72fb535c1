// Formats that people hand in, and that are known but not read.

#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/text/json_outline.h"

namespace profconv {

// An error that names the format of an input that starts with `head`, if it is such a format.
absl::Status RefuseKnownBinary(absl::string_view head);

// An error if the text is JSON. It is asked once no reader has claimed the text, which is not to be
// scanned for sections, where `"count": 12` would pass for a folded stack.
absl::Status RefuseJson(const json::Outline& outline, bool is_whole_input);

}  // namespace profconv
