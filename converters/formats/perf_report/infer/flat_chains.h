// In the flat layout, perf before 4.5 prints each chain's own weight. Later releases add the weight
// of the longer chains that start with it.

#pragma once

#include "converters/formats/perf_report/table/printed_table.h"

namespace profconv::perf_report {

// If the chains are cumulative, gives each its own weight.
PrintedTable WithSeparateChains(PrintedTable table);

}  // namespace profconv::perf_report
