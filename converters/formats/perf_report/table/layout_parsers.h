// A parser for each layout of tree_line.h. Add() takes a line if it can be the next of the tree,
// and Nest() gives the nodes their parents once the tree has ended.

#pragma once

#include <optional>

#include "converters/formats/perf_report/options.h"
#include "converters/formats/perf_report/table/tree_draft.h"

namespace profconv::perf_report {

// -g graph and -g fractal, in --stdio.
class GraphParser {
 public:
  explicit GraphParser(TreeDraft& draft) : draft_(draft) {}

  bool IsDeep(absl::string_view line) const;
  bool IsMarked(absl::string_view line) const;
  bool Add(const TableLine& line);
  Nesting Nest();

 private:
  // After missing lines, only a branch of the outermost level has a known parent.
  bool IsOutermostBranch(const TreeLine& parsed) const;

  TreeDraft& draft_;
  // Above each branch is a line of bars, whose last bar is in the column before the dashes. This is
  // that column plus one, or 0 if the last line was a frame.
  uint32_t announced_column_ = 0;
};

// A copy of the screen, or the dump that the key P writes.
class InteractiveParser {
 public:
  InteractiveParser(TreeDraft& draft, GraphMode mode) : draft_(draft), mode_(mode) {}

  bool IsDeep(absl::string_view line) const;
  bool IsMarked(absl::string_view line) const;
  bool Add(const TableLine& line);
  Nesting Nest(const Figures& row);

 private:
  TreeDraft& draft_;
  const GraphMode mode_;
};

// -g flat and -g folded. Each chain hangs from the row, so the nodes get their parents at once.
class ChainParser {
 public:
  explicit ChainParser(TreeDraft& draft) : draft_(draft) {}

  void StartRow() {
    chain_value_.reset();
    EndChain();
  }
  bool IsMarked(absl::string_view line) const;
  void EndChain() { in_flat_chain_ = false; }
  bool Add(const TableLine& line);

 private:
  TreeDraft& draft_;
  std::optional<Value> chain_value_;  // Of a flat chain that has no frame yet.
  bool in_flat_chain_ = false;
};

}  // namespace profconv::perf_report
