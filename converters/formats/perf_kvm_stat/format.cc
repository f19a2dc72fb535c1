#include "converters/formats/perf_kvm_stat/reader.h"

namespace profconv {

Format PerfKvmStatFormat() {
  return {.name = "perf-kvm-stat",
          .description = "the table of `perf kvm stat report` or `live`",
          .text_reader = {perf_kvm_stat::Detect, perf_kvm_stat::Open}};
}

}  // namespace profconv
