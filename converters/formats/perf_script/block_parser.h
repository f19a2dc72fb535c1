// The fast path for `perf script`: whole, well-formed records, as perf prints them.

#pragma once

#include <memory>

#include "converters/formats/perf_script/recording.h"
#include "converters/plugin/format.h"

namespace profconv::perf_script {

// The fields that the records of a dump have shown so far. One that lacks them is damaged.
struct Layout {
  bool has_time = false;
  bool has_event = false;
  bool has_frames = false;
  bool has_binaries = false;
};

std::unique_ptr<BlockParser> MakeBlockParser(Layout layout, Recording& recording);

}  // namespace profconv::perf_script
