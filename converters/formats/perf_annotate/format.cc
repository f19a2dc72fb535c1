#include "converters/formats/perf_annotate/reader.h"

namespace profconv {

Format PerfAnnotateFormat() {
  return {.name = "perf-annotate",
          .description = "the text of `perf annotate`: --stdio, --stdio2 or the TUI",
          .text_reader = {perf_annotate::Detect, perf_annotate::Open}};
}

}  // namespace profconv
