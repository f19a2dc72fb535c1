// A row of the table: its numbers, then its keys.
//
//      41.84%     3.78%  my worker  libc.so.6  [.] qsort
//   -  41.84%     3.78%  my worker  libc.so.6  [.] qsort         in the interactive view
//    41.84% ;3.78% ;my worker;libc.so.6 ;[.] qsort               with -t
//
// Two blanks part the cells. Where a paste has collapsed them, the symbol's "[.]" is the landmark,
// and words that are left over go to the command.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "converters/formats/perf_report/header.h"

namespace profconv::perf_report {

// The numbers for one event. Those that the table lacks are 0.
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

// Sets the columns that a row with a symbol must have had. False if the line is no such row.
bool InferColumns(absl::string_view line, Header& header);

// Where the "[.]" or "[k]" before a symbol is, or npos.
size_t FindLevel(absl::string_view text);

struct Symbol {
  absl::string_view name;
  bool kernel = false;
};
Symbol ParseSymbol(absl::string_view cell);

}  // namespace profconv::perf_report
