// A row of the table: its numbers, then its keys.
//
// clang-format off
//      41.84%     3.78%  my worker  libc.so.6  [.] qsort
//   -  41.84%     3.78%  my worker  libc.so.6  [.] qsort         in the interactive view
//    41.84% ;3.78% ;my worker;libc.so.6 ;[.] qsort               with -t
// clang-format on
//
// Cells are two blanks apart. Where a paste has collapsed the blanks, the "[.]" shows where the
// symbol starts, and spare words before it go to the command.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "converters/formats/perf_report/syntax/header.h"

namespace profconv::perf_report {

// perf prints two decimals, so each percentage is off by up to this.
inline constexpr double kRounding = 0.005;

// The numbers of a row for one event. A number that the table lacks is 0.
struct Figures {
  double children = 0;  // In percent.
  double self = 0;
  int64_t samples = 0;
  int64_t period = 0;
};

struct Row {
  char marker = 0;  // '+' or '-' in the interactive view.
  absl::InlinedVector<Figures, 1> figures;
  // For each column, its text if it is a key. In a hierarchy, the row's one key alone.
  absl::InlinedVector<absl::string_view, 8> cells;
};

std::optional<Row> ParseRow(absl::string_view line, const Header& header);

// Whether every key of a row has text. A row that was wrapped or cut lacks the last ones.
bool HasAllKeys(const Row& row, const Header& header);

// Whether a line starts with a percentage, after any marker or count of perf top.
bool StartsLikeRow(absl::string_view line);

// The position of the privilege level before a symbol, such as "[.]" or "[k]", or npos.
size_t FindLevel(absl::string_view text);

// Removes the "+" or "-" of the interactive view and returns it, or returns 0.
char TakeMarker(absl::string_view& line);
// Removes the last word, or the last few if they are the name of one binary: "[JIT] tid 12".
absl::string_view TakeLastCell(absl::string_view& text);
// Removes the address and the letter that -v puts before the "[.]".
absl::string_view WithoutVerbosePrefix(absl::string_view before_level);

struct Symbol {
  absl::string_view name;
  bool kernel = false;
};
Symbol ParseSymbol(absl::string_view cell);

}  // namespace profconv::perf_report
