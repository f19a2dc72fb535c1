// Records that mail, a pager or a narrow terminal has broken over several lines.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "converters/text/line_reader.h"

namespace profconv {

struct JoinedLines {
  std::string text;
  size_t count = 1;  // Of the lines that `text` is made of.
};

// Whether `next` is the rest of the record that `so_far` begins. To be safe, this says no to a line
// that could stand by itself, and to any line after a record that is whole.
using IsWrappedPart = absl::FunctionRef<bool(absl::string_view so_far, absl::string_view next)>;

// The line `ahead` of the current one, with the following lines that `is_part` accepts. It peeks a
// few lines at most, and stops at an empty one. `next` is given without its indentation. Mail
// breaks at a blank, so the parts are joined with one.
JoinedLines JoinWrapped(LineReader& lines, size_t ahead, IsWrappedPart is_part);

}  // namespace profconv
