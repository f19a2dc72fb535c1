#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace profconv::csv {

// A spreadsheet runs a cell that starts like a formula, and an apostrophe in front prevents that. A
// name that starts with an apostrophe gets one too, so that distinct names stay distinct.
std::string TextCell(absl::string_view bytes);

}  // namespace profconv::csv
