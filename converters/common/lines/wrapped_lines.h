// Records that did not fit on a line. Each program has its own way:
//
//   mail       breaks the line at a blank, and drops the blank
//   terminal   breaks the line at a fixed column, even inside a word
//   pager      cuts the line at a fixed column, and puts ">" (less -S) or "$" (nano) there
//
// JoinWrapped() undoes the first. Unwrapper knows all three.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "converters/text/line_reader.h"

namespace profconv {

// perf cuts a name at 1,023 bytes, which is 15 lines of mail.
inline constexpr size_t kMaxParts = 16;

struct JoinedLines {
  std::string text;
  size_t count = 1;  // Of the lines that `text` is made of.
};

// Whether `next` is the rest of the record that `so_far` begins. To be safe, this says no to a line
// that could stand by itself, and to any line after a record that is whole.
using IsWrappedPart = absl::FunctionRef<bool(absl::string_view so_far, absl::string_view next)>;

// The line `ahead` of the current one, with the following lines that `is_part` accepts. It peeks at
// `max_parts` lines at most, and stops at an empty one. `next` is given without its indentation.
// Mail breaks at a blank, so the parts are joined with one.
JoinedLines JoinWrapped(LineReader& lines, size_t ahead, IsWrappedPart is_part,
                        size_t max_parts = kMaxParts);

// A line with its wrapping undone.
struct UnwrappedLine {
  absl::string_view text;  // Valid until the Unwrapper is used again, or the lines advance.
  size_t count = 1;        // Of the lines that `text` is made of.
  bool cut = false;        // A pager has cut off the end. `text` does not have the pager's mark.
};

class Unwrapper {
 public:
  // `starts_record` tells whether a line, without its indentation, visibly begins a record of the
  // format. Such a line is never joined to the one before.
  explicit Unwrapper(bool (*starts_record)(absl::string_view)) : starts_record_(starts_record) {}

  // The current line, with a terminal's breaks undone and a pager's mark removed. The first call
  // looks ahead for evidence of either; without evidence, lines stay as they are.
  UnwrappedLine Current(LineReader& lines);

  // Adds the fewest following lines that make `line` whole, with `separator` where mail broke it.
  // If no few lines do, returns false and leaves `line` as it was.
  bool Complete(LineReader& lines, UnwrappedLine& line,
                absl::FunctionRef<bool(absl::string_view)> is_whole,
                absl::string_view separator = " ");

 private:
  void Survey(LineReader& lines);
  // Whether the line `ahead` is the rest of a word that a terminal broke.
  bool ContinuesWord(LineReader& lines, size_t ahead) const;

  bool (*starts_record_)(absl::string_view);
  bool surveyed_ = false;
  size_t terminal_width_ = 0;  // 0 if no terminal has wrapped the text.
  size_t pager_width_ = 0;     // 0 if no pager has cut it.
  char pager_mark_ = 0;
  std::string joined_;
};

// Whether a name has a "<" or "(" that is not closed, as a C++ name has that was broken or cut.
bool HasOpenBracket(absl::string_view name);

}  // namespace profconv
