// In the flat layout, perf before 4.5 gave each chain its own weight. Since then it has added that
// of the longer chains which start with it.

#pragma once

#include "converters/formats/perf_report/table.h"

namespace profconv::perf_report {

// Gives each chain its own weight, if the table shows that it is of the newer kind. Takes values as
// printed.
void SeparateFlatChains(Table& table);

}  // namespace profconv::perf_report
