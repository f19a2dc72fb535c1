// Reads the text of `perf report` and `perf top`: a table for each event, with a tree under a row.
//
//   # Children      Self  Command  Shared Object  Symbol
//       41.98%    13.58%  t        t              [.] mid
//               |--28.40%--mid
//               |          leaf
//                --13.58%--main
//                          mid
//
// header.h, row.h and tree_line.h describe the lines, and table.h the stages that they go through.

#pragma once

#include <memory>

#include "converters/plugin/format.h"

namespace profconv::perf_report {

Match Detect(LineReader& lines, const Gap& gap);
std::unique_ptr<SectionReader> Open(const ReadContext& context);

}  // namespace profconv::perf_report
