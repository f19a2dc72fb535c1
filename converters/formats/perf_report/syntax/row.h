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

// For a table without titles: sets the columns from the shape of a row that has a symbol. Returns
// false if the line is not such a row.
bool InferColumns(absl::string_view line, Header& header);

// The same for a row of the interactive view that a narrow window has cut before its symbol.
bool InferCutColumns(absl::string_view line, Header& header);

// If a first row has no "[.]" where the titles promise a symbol, adapts the columns: to symbols
// without that mark, or to rows that were cut before the symbol. Returns false if neither fits.
bool AdaptColumns(absl::string_view line, Header& header);

// Whether every key of a row has text. A row that was wrapped or cut lacks the last ones.
bool HasAllKeys(const Row& row, const Header& header);

// Whether a line starts with a percentage, after any marker or count of perf top.
bool StartsLikeRow(absl::string_view line);

// The position of the privilege level before a symbol, such as "[.]" or "[k]", or npos.
size_t FindLevel(absl::string_view text);

struct Symbol {
  absl::string_view name;
  bool kernel = false;
};
Symbol ParseSymbol(absl::string_view cell);

}  // namespace profconv::perf_report
