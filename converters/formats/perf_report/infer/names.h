// Rows and trees can spell one function in different ways. This gives them the same name.

#pragma once

#include "converters/base/diagnostics.h"
#include "converters/formats/perf_report/table/printed_table.h"

namespace profconv::perf_report {

// Completes clipped names from their longer copies, and drops the " file.c:7" that -g address
// appends. Gives each name the binary and the kernel mark of its rows.
PrintedTable WithUnifiedNames(PrintedTable table, Diagnostics& diagnostics);

}  // namespace profconv::perf_report
