// Reads the lines of one table into a Table.

#pragma once

#include <optional>

#include "absl/status/status.h"
#include "converters/formats/perf_report/hierarchy.h"
#include "converters/formats/perf_report/table.h"
#include "converters/formats/perf_report/tree_parser.h"
#include "converters/plugin/format.h"

namespace profconv::perf_report {

// Whether a tree without its row starts at the current line.
bool StartsBareTree(LineReader& lines);

class TableParser {
 public:
  // `gap` holds the comment lines above the table.
  TableParser(const Gap& gap, int64_t line, const ReadContext& context);

  // Reads as far as the lines belong to the table. `gap` is what interrupted it, if it has begun.
  absl::Status Read(LineReader& lines, const Gap& gap);
  // Whether the table goes on at this line, after other text.
  bool ResumesAt(absl::string_view line) const;

  // Completes the last entry.
  absl::Status Finish();
  Table& table() { return table_; }
  const Table& table() const { return table_; }

 private:
  bool IsOnScreen(absl::string_view line) const;
  bool TakeHeaderLine(absl::string_view line);
  bool TakeBodyLine(const TableLine& line);
  std::optional<Row> AsRow(absl::string_view line) const;
  void AddEntry(const Row& row, const TableLine& line);
  void SetKeys(const Row& row, bool clipped, Entry& entry);
  void StartBareTree(const TableLine& line);
  void FinishEntry();
  bool ReachesEdge(absl::string_view line);

  const ReadContext& context_;
  Table table_;
  TreeParser trees_{table_, context_};
  std::optional<Hierarchy> hierarchy_;
  bool opened_ = false;  // The header's first line has come.
  bool in_body_ = false;
  size_t frame_column_ = 0;  // The column that names the frame.
  size_t widest_ = 0;
  absl::Status status_;
};

}  // namespace profconv::perf_report
