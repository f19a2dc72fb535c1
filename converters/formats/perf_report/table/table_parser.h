// Reads the lines of one table into a PrintedTable.

#pragma once

#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "converters/formats/perf_report/syntax/hierarchy.h"
#include "converters/formats/perf_report/table/printed_table.h"
#include "converters/formats/perf_report/table/table_lines.h"
#include "converters/formats/perf_report/table/tree_parser.h"
#include "converters/plugin/format.h"

namespace profconv::perf_report {

class TableParser {
 public:
  // `gap` holds the comment lines above the table.
  TableParser(const Gap& gap, int64_t line, const ReadContext& context);

  // Reads lines while they belong to the table. If the table has begun, `gap` is the text that
  // interrupted it.
  absl::Status Read(LineReader& lines, const Gap& gap);
  // Whether the table goes on at the current line, after other text.
  bool ResumesAt(LineReader& lines, const Gap& gap) const;

  // The parser cannot be used afterwards.
  absl::StatusOr<PrintedTable> Finish();
  const Header& header() const { return table_.header; }

 private:
  bool IsOnScreen(absl::string_view line) const;
  bool TakeHeaderLine(const TableLine& line);
  // For a first row without titles, or one that does not fit them.
  void SettleColumns(LineReader& lines, const TableLine& line);
  bool IsHeavierThanLast(const Row& row) const;
  // Whether the rows from the current line on repeat the keys of earlier ones.
  bool RepeatsKeys(LineReader& lines) const;
  bool StartsAnotherRun(LineReader& lines, const TableLine& line) const;
  bool TakeBodyLine(const TableLine& line);
  std::optional<Row> AsRow(absl::string_view line) const;
  void AddEntry(const Row& row, const TableLine& line);

  void StartBareTree(const TableLine& line);
  void FinishEntry();
  bool ReachesEdge(absl::string_view line);

  const ReadContext& context_;
  PrintedTable table_;
  TreeParser trees_{table_, context_};
  TableLines source_;
  std::optional<Hierarchy> hierarchy_;
  absl::flat_hash_set<std::string> row_keys_;  // Of the first rows.
  bool opened_ = false;                        // The header's first line has come.
  bool in_body_ = false;
  size_t frame_column_ = 0;  // The column that names the frame.
  size_t widest_ = 0;
  double self_sum_ = 0;  // In percent.
  absl::Status status_;
};

}  // namespace profconv::perf_report
