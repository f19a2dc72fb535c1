#include "converters/formats/perf_script/reader.h"
#include "converters/formats/perf_script/writer.h"

namespace profconv {

Format PerfScriptFormat() {
  return {.name = "perf-script",
          .description = "the text of `perf script`, or of simpleperf's report_sample.py",
          .text_reader = {perf_script::Detect, perf_script::Open},
          .writer = {.needs = {.order = true,
                               .addresses = true,
                               .binaries = true,
                               .threads = true,
                               .cpus = true},
                     .write = perf_script::Write}};
}

}  // namespace profconv
