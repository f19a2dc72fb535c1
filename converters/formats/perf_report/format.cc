#include "converters/formats/perf_report/reader.h"
#include "converters/formats/perf_report/writer.h"

namespace profconv {

Format PerfReportFormat() {
  return {.name = "perf-report",
          .description = "the text of `perf report` or `perf top`, from --stdio or from the screen",
          .text_reader = {perf_report::Detect, perf_report::Open},
          .writer = {.needs = {.binaries = true}, .write = perf_report::Write}};
}

}  // namespace profconv
