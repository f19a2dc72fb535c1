// One table of a report with its numbers as printed: the result of the stage table/.

#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "converters/formats/perf_report/syntax/header.h"
#include "converters/formats/perf_report/syntax/row.h"
#include "converters/formats/perf_report/table/names.h"
#include "converters/formats/perf_report/table/tree.h"

namespace profconv::perf_report {

// The keys of a row other than its symbol.
struct RowKeys {
  bool kernel = false;
  std::string binary;
  std::vector<std::pair<std::string, std::string>> labels;
};

// A row and the tree under it.
struct PrintedEntry {
  int64_t line = 0;
  absl::InlinedVector<Figures, 1> figures;  // For each event of a group.
  NameId symbol = kNoName;                  // With no Symbol column, the key that names the frame.
  RowKeys keys;
  bool folded = false;  // The interactive view hides the tree.
  Tree tree;            // Empty if there is none.
};

enum class Layout { kNone, kGraph, kInteractive, kChains };

struct PrintedTable {
  bool has_children() const { return header.Has(Role::kChildren); }

  int64_t line = 0;
  Header header;
  Names names;
  std::vector<PrintedEntry> entries;
  bool has_symbols = false;
  bool rowless = false;  // A tree was pasted without its row. One entry stands in for the row.
  Layout layout = Layout::kNone;
  bool flat = false;           // Chains have a line for each frame, not one line each.
  bool percent_values = true;  // Otherwise the trees have counts or periods.
};

}  // namespace profconv::perf_report
