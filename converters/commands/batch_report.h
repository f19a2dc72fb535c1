// Results as JSON, in the shapes that docs/pipelines.md and docs/info.md promise.

#pragma once

#include <string>

#include "converters/commands/job.h"

namespace profconv {

// One line, with its end.
std::string ReportLine(const Outcome& outcome);

// An array of objects.
std::string DiagnosticsJson(const Diagnostics& diagnostics);

}  // namespace profconv
