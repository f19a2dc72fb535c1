// The lines under the current row, as far as they have been read.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/base/diagnostics.h"
#include "converters/formats/perf_report/table/nesting.h"
#include "converters/formats/perf_report/table/printed_table.h"

namespace profconv::perf_report {

// A line of a table, without its scroll bar.
struct TableLine {
  absl::string_view text;
  int64_t number = 0;
  bool clipped = false;  // The edge of a window may have cut the line.
  bool after_blank = false;
  bool unterminated = false;
  bool in_wrapped_text = false;  // This line or an earlier one was joined from several.
};

// Rows are right-aligned, so their indentation differs by up to three columns. A line that is
// indented this much more than its row is part of a tree.
inline constexpr size_t kTreeIndent = 4;

struct TreeDraft {
  void Start(const TableLine& row, char row_marker);
  // Notes that lines are missing here.
  void Interrupt() { interrupted = after_interruption = tree.size() > 1; }
  // Whether a line with no bar, marker or value is a frame rather than prose.
  bool IsBareFrame(const TableLine& line, const TreeLine& parsed) const;
  // Whether text at the margin is a frame that mail has moved there, since it did not fit.
  bool IsWrappedFrame(const TableLine& line, const TreeLine& parsed) const;
  void AddNode(const TableLine& line, const TreeLine& parsed, uint32_t parent = 0);

  PrintedTable& table;
  Diagnostics& diagnostics;
  bool double_spaced = false;  // The paste has an empty line after each line.

  // The rest is about the current row.
  Layout layout = Layout::kNone;
  char marker = 0;
  size_t indent = 0;
  bool indented = false;  // The tree has kept its indentation.
  bool interrupted = false;
  bool after_interruption = false;  // No line has been placed since lines went missing.
  int64_t skipped = 0;
  Tree tree;
  std::vector<Place> places;
};

}  // namespace profconv::perf_report
