// Collects the lines under one row, and makes a tree of them.

#pragma once

#include <cstdint>
#include <vector>

#include "converters/formats/perf_report/nesting.h"
#include "converters/formats/perf_report/table.h"
#include "converters/plugin/format.h"

namespace profconv::perf_report {

// A line of a table, less its scroll bar.
struct TableLine {
  absl::string_view text;
  int64_t number = 0;
  bool clipped = false;
  bool after_blank = false;
  bool unterminated = false;
};

class TreeParser {
 public:
  TreeParser(Table& table, const ReadContext& context) : table_(table), context_(context) {}

  // Begins the tree of a row.
  void Start(const TableLine& row, char marker);
  // Whether a line is indented so far that it belongs to the tree, whatever it looks like.
  bool IsDeep(absl::string_view line) const;
  // Whether a line has the marks of a tree, so that it cannot be prose.
  bool IsMarked(absl::string_view line) const;
  // Adds a line, if it can be the next of the tree.
  bool Add(const TableLine& line);
  // Lines are missing here. Those after them belong to the tree only if their columns can tell how.
  void Interrupt();
  // Gives the entry its tree, as far as that can be told, and reports the rest.
  void Finish(Entry& entry);

  bool is_interactive() const {
    return layout_ == Layout::kInteractive || table_.layout == Layout::kInteractive;
  }
  const absl::Status& first_damage() const { return first_damage_; }

 private:
  bool AddGraphLine(const TableLine& line);
  bool AddInteractiveLine(const TableLine& line);
  bool AddChainLine(const TableLine& line);
  bool MayBeCut(absl::string_view name) const;
  bool IsBareFrame(const TableLine& line, const TreeLine& parsed) const;
  void AddNode(const TableLine& line, const TreeLine& parsed, uint32_t parent = 0);
  Nesting Nest(const Entry& entry);

  Table& table_;
  const ReadContext& context_;
  bool double_spaced_ = false;
  absl::Status first_damage_;

  // Of the current row.
  Layout layout_ = Layout::kNone;
  char marker_ = 0;
  size_t indent_ = 0;
  bool indented_ = false;  // The tree has kept its indentation.
  bool interrupted_ = false;
  bool after_interruption_ = false;
  int64_t skipped_ = 0;
  std::optional<Value> chain_value_;  // Of a flat chain that has no frame yet.
  bool in_flat_chain_ = false;
  Tree tree_;
  std::vector<Place> places_;
};

}  // namespace profconv::perf_report
