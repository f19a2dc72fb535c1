// Turns the cells of a row into its frame, binary and labels.

#pragma once

#include <cstddef>

#include "converters/formats/perf_report/table/printed_table.h"

namespace profconv::perf_report {

// The column that names the frame of a row: the symbol, or else the key that says most about where
// in the code the weight is.
size_t FrameColumn(const Header& header);

// `clipped`: the edge of a window may have cut the last cell.
void SetKeys(const Row& row, size_t frame_column, bool clipped, PrintedTable& table,
             PrintedEntry& entry);

// Without titles, a single key before the symbol is taken for the binary. If a kernel symbol has a
// key there that cannot be a kernel binary, the column is the command.
void MoveCommandsFromBinaries(PrintedTable& table);

}  // namespace profconv::perf_report
