#include "converters/formats/perf_stat/reader.h"

namespace profconv {

Format PerfStatFormat() {
  return {.name = "perf-stat",
          .description = "the counters of `perf stat`, plain or with -x",
          .text_reader = {perf_stat::Detect, perf_stat::Open}};
}

}  // namespace profconv
