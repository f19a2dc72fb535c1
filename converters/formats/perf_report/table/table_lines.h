// The lines of a table as perf printed them, from a paste that may have wrapped or cut them.

#pragma once

#include <cstddef>

#include "converters/common/lines/wrapped_lines.h"
#include "converters/formats/perf_report/syntax/header.h"
#include "converters/formats/perf_report/table/tree_draft.h"

namespace profconv::perf_report {

class TableLines {
 public:
  TableLines();

  // The current line, joined with the lines that were wrapped off it, and without a scroll bar or a
  // pager's mark. `header` has the columns, as far as they are known. Valid until the next call.
  TableLine Current(LineReader& lines, const Header& header);
  // Passes all that Current() returned.
  void Advance(LineReader& lines) const { lines.Advance(count_); }

 private:
  void JoinHeader(LineReader& lines, UnwrappedLine& line);
  void JoinRow(LineReader& lines, const Header& header, UnwrappedLine& line);
  void JoinName(LineReader& lines, UnwrappedLine& line);

  Unwrapper unwrapper_;
  size_t count_ = 1;
  bool is_wrapped_ = false;  // Some line so far had to be joined.
};

// Whether a line is a row with a symbol, which needs no titles to be recognised.
bool IsBareRow(absl::string_view line);

// Whether the current line starts a tree that was pasted without its row.
bool StartsBareTree(LineReader& lines);
// Whether it is a row of the interactive view that was cut before its symbol, and a tree follows.
bool StartsCutRow(LineReader& lines);

}  // namespace profconv::perf_report
