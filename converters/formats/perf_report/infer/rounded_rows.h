// Undoes the rounding of small rows.
//
// The rounding errors of a few large rows cancel. Those of thousands of small rows do not: of
// 19,000 samples, each one is 0.0053% and prints as 0.01%, and of 25,000 each prints as 0.00%.

#pragma once

#include <cstddef>
#include <vector>

#include "converters/formats/perf_report/table/printed_table.h"

namespace profconv::perf_report {

// Rounding errors mostly cancel, so a table may be off by the rounding of this many rows at most.
inline constexpr double kMostRoundedRows = 10;

// Estimates the true Self of each row for one event of the group, in percent. Each estimate rounds
// to the printed value. If the table can be whole, the estimates add up to 100.
std::vector<double> UnroundedSelf(const PrintedTable& table, size_t member);

}  // namespace profconv::perf_report
