// Reads the counters of `perf stat`. Each event is a sample type, and the one frame is what was
// measured.
//
//    Performance counter stats for './demo':
//
//                80.06 msec task-clock      #    0.899 CPUs utilized
//            1,204,331      cycles          #    3.922 GHz             (49.80%)
//        <not counted>      instructions
//
//          0.089076085 seconds time elapsed
//
//   block = [title] {row} [seconds "seconds time elapsed"] {seconds ("seconds user" | "seconds
//   sys")}
//
// row.h has the layouts of a row. With -I or -x there are rows alone.

#pragma once

#include <memory>

#include "converters/plugin/format.h"

namespace profconv::perf_stat {

Match Detect(LineReader& lines, const Gap& gap);
std::unique_ptr<SectionReader> Open(const ReadContext& context);

}  // namespace profconv::perf_stat
