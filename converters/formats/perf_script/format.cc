#include "converters/formats/perf_script/reader.h"

namespace profconv {

Format PerfScriptFormat() {
  return {.name = "perf-script",
          .description = "the text of `perf script`, or of simpleperf's report_sample.py",
          .text_reader = {perf_script::Detect, perf_script::Open}};
}

}  // namespace profconv
