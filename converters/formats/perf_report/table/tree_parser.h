// Makes a tree of the lines under one row, with the parser for their layout.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/formats/perf_report/table/layout_parsers.h"
#include "converters/formats/perf_report/table/printed_table.h"
#include "converters/plugin/format.h"

namespace profconv::perf_report {

class TreeParser {
 public:
  TreeParser(PrintedTable& table, const ReadContext& context)
      : draft_{table, context.diagnostics},
        interactive_(draft_, GraphOptions::From(context.options).mode) {}

  // Begins the tree of a row.
  void Start(const TableLine& row, char marker);
  // Whether a line is indented so far that it belongs to the tree, whatever it looks like.
  bool IsDeep(absl::string_view line) const;
  // Whether a line has the marks of a tree, so that it cannot be prose.
  bool IsMarked(absl::string_view line) const;
  // Whether a line is indented as a frame of the tree would be.
  bool IsIndentedAsFrame(absl::string_view line) const;
  // Adds a line, if it can be the next of the tree.
  bool Add(const TableLine& line);
  // Notes that lines are missing here. Later lines are skipped until one has a known parent.
  void Interrupt();
  // Gives the entry the part of its tree that could be nested, and reports the rest.
  void Finish(PrintedEntry& entry);

  bool is_interactive() const {
    return draft_.layout == Layout::kInteractive || draft_.table.layout == Layout::kInteractive;
  }
  const absl::Status& first_damage() const { return first_damage_; }

 private:
  void MarkMissingBranches(bool damaged);

  TreeDraft draft_;
  GraphParser graph_{draft_};
  InteractiveParser interactive_;
  ChainParser chains_{draft_};
  absl::Status first_damage_;
};

}  // namespace profconv::perf_report
