// The source of functions, with the weight of each line.
#pragma once

#include <string>

#include "converters/common/writing/function_tables.h"
#include "converters/plugin/host.h"

namespace profconv::tables {

// A table for each source file of the `count` heaviest functions that match `pattern`. A file is
// looked for among the offered ones, and then at its recorded path.
absl::StatusOr<Tables> ListSources(const Figures& figures, const std::string& pattern, size_t count,
                                   const Host& host);

}  // namespace profconv::tables
