// Makes one name of the ways in which a table and its trees spell the same function.

#pragma once

#include "converters/base/diagnostics.h"
#include "converters/formats/perf_report/table.h"

namespace profconv::perf_report {

// Completes clipped names from their longer copies, drops the " file.c:7" that -g address appends,
// and gives each name what its rows say of it: its binary, and whether it is the kernel's.
void UnifyNames(Table& table, Diagnostics& diagnostics);

}  // namespace profconv::perf_report
