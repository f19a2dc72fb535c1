// Results as JSON, in the shapes that docs/pipelines.md and docs/info.md promise.

#pragma once

#include <string>

#include "converters/commands/info.h"
#include "converters/commands/job.h"

namespace profconv {

// For the report of a batch: one line, with its end.
std::string ReportLine(const Outcome& outcome);

// For `profconv info --json`, with at most `top` functions in each list.
std::string InfoJson(const Inspection& inspection, size_t top, bool on_one_line);

}  // namespace profconv
