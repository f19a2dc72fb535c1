// What one line of folded stacks cannot tell, and its neighbours can: whether the text is a profile
// at all, how many weights a row has, and whether a row of one frame is prose.

#pragma once

#include "converters/plugin/text_reader.h"

namespace profconv::folded {

// How many lines are looked at.
inline constexpr size_t kSurveyLines = 64;

// What the lines from the current one on look like, for as long as they end in a number.
struct Survey {
  static Survey Of(LineReader& lines, size_t max_lines = kSurveyLines);

  int rows = 0;
  int with_calls = 0;
  int like_code = 0;         // Of the rows with calls.
  int with_two_weights = 0;  // Of the rows that are not prose.
  int prose = 0;
  bool reaches_end = true;     // No other text follows.
  bool first_is_root = false;  // Another stack starts with a frame like the first row's.
};

// Whether a stack has calls, or is one frame that looks like a function.
bool IsStack(absl::string_view stack);

// Whether `name` is like the root frame of a stack with calls, as "thread 12" is to "thread
// 13;run".
bool StartsAlike(absl::string_view name, absl::string_view stack);

// 2 if the rows from the current line on are a comparison, and else 1.
int CountWeights(LineReader& lines);

// Whether the current row, which is one plain word, starts other text that ends the run of rows,
// such as "real 0.52" from `time -p`. `root` is the root frame of the row before, and `whole_sum`
// the sum of the rows before, or nothing if those have fractions.
bool StartsEpilogue(LineReader& lines, absl::string_view root, std::optional<int64_t> whole_sum);

// Whether a name with no frames below it may be a thread's, and is no remark such as "Total
// samples".
bool MayBeThread(absl::string_view name);
// Whether the rows from here to the next stack with calls are such names, in sorted order.
bool LeadsToStackInOrder(LineReader& lines);

Match Detect(LineReader& lines, const Gap& gap);

}  // namespace profconv::folded
