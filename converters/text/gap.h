// The text between the blocks of a profile, or before its first.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/text/line_reader.h"

namespace profconv {

// Whether a line ends one command's output or one quotation: a code fence, or a shell prompt.
bool IsBoundary(absl::string_view line);

struct Gap {
  void Add(const Line& line);
  // Whether the next line follows the last block directly.
  bool empty() const { return !has_blank && !has_boundary && other_lines == 0 && comments.empty(); }

  bool at_start = false;  // No profile has come before.
  bool has_blank = false;
  bool has_boundary = false;
  int64_t prompts = 0;
  // The lines that start with "#", since the last boundary: perhaps the next profile's header.
  std::vector<std::string> comments;
  // Lines that are not blank, comments or boundaries: how many, and how the first and last begin.
  int64_t other_lines = 0;
  int64_t first_number = 0;
  std::string first;
  int64_t last_number = 0;
  std::string last;
  mutable bool reported = false;  // A reader has warned of those lines, so the engine need not.
  bool ends_at_boundary = false;  // No such line has come since the last boundary.
};

}  // namespace profconv
