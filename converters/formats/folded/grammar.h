// clang-format off
// Folded stacks: frames from the root, then a weight, or the two weights of a comparison.
//
//   main;parse;read_line 120
//   thread 140213;serve (shop/web.py:26) 12.5
//   main;sort_rows 30 45
//
//   line = frame {";" frame} [blank weight] blank weight
//
// Names may hold blanks and end in digits, so one line cannot tell how many weights it has. Nor
// can it always tell a stack of one frame from prose. Its neighbours decide both.
// clang-format on

#pragma once

#include <array>
#include <optional>

#include "absl/strings/string_view.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::folded {

struct Row {
  absl::string_view stack;
  std::array<Decimal, 2> weights;
  bool padded = false;  // Several blanks stand before the weights.
};

// A quick test that every row passes.
inline bool MayBeRow(absl::string_view line) {
  return !line.empty() && (IsDigit(line.back()) || line.back() == '.');
}

// `weights` is 1 or 2. A comment, a code fence or a shell prompt is no row, though it may end in a
// number. But "# worker;run 7" is one.
std::optional<Row> ParseRow(absl::string_view line, int weights);

bool EndsInTooLargeWeight(absl::string_view line);

// Nothing but ASCII letters, as a word of a log is, and few functions are.
bool IsPlainWord(absl::string_view name);

// Whether a stack has several frames. Prose has a blank after its semicolons.
bool HasCalls(absl::string_view stack);

// Whether text is more like the name of a function than like the start of a sentence.
bool IsSymbolLike(absl::string_view name);

}  // namespace profconv::folded
