// Finds the columns of a table from its first row, where the titles are missing or do not fit.

#pragma once

#include "absl/strings/string_view.h"
#include "converters/formats/perf_report/syntax/header.h"

namespace profconv::perf_report {

// For a table without titles: sets the columns from the shape of a row that has a symbol. Returns
// false if the line is not such a row.
bool InferColumns(absl::string_view line, Header& header);

// The same for a row of the interactive view that a narrow window has cut before its symbol.
bool InferCutColumns(absl::string_view line, Header& header);

// Adapts the columns of titles that the first row does not fit: to symbols without "[.]", to rows
// of the interactive view that were cut before the symbol, or to titles that were.
void AdaptColumns(absl::string_view line, Header& header);

// Removes the "[", "[k" or "[k]" that ends a row which was cut before the name of its symbol.
absl::string_view WithoutCutLevel(absl::string_view line);

}  // namespace profconv::perf_report
