#include "converters/formats/format.h"

namespace profconv {

Format PerfReportFormat() { return {.name = "perf-report"}; }

}  // namespace profconv
