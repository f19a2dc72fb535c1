// Infers the options of -g that a report was printed with.

#pragma once

#include "converters/formats/perf_report/options.h"
#include "converters/formats/perf_report/table/printed_table.h"
#include "converters/plugin/format.h"

namespace profconv::perf_report {

struct Style {
  // A branch is a share of its parent's callees (or callers), not of the total.
  bool fractal = false;
  // Chains start at the outermost caller, not at the leaf.
  bool caller_first = false;
  // When the symbol is the first key, perf leaves out the first frame of a sole root.
  bool first_omitted = false;
};

// Whether processes or threads are known to start in this function.
bool IsEntryPoint(absl::string_view name);

// Takes trees with their values as printed. Warns where the text could be read either way.
Style InferStyle(const PrintedTable& table, GraphOptions options, Diagnostics& diagnostics);

}  // namespace profconv::perf_report
