// Reads the callgrind format, which holds each function's own cost and the cost of each call.
//
//   events: Ir Dr          names the costs; other "key: value" lines come before and after
//   ob=(1) /bin/demo       "(n) name" defines a number, and "(n)" uses it
//   fl=(1) demo.c
//   fn=(1) main
//   16 20 4                a position, then the function's own costs; missing ones are 0
//   cfn=(2) work           cob= and cfi= may come before it
//   calls=1 50
//   +1 400 90              after calls=, the costs of the call with all its callees
//
//   totals: 420 94
//
// `positions:` says how many numbers a position has. Each may be "*", "+n" or "-n".

#pragma once

#include <memory>

#include "converters/plugin/format.h"

namespace profconv::callgrind {

Match Detect(LineReader& lines, const Gap& gap);
std::unique_ptr<SectionReader> Open(const ReadContext& context);

}  // namespace profconv::callgrind
