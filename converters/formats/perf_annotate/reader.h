// Reads `perf annotate`, whose lines grammar.h describes, in three steps: lines become a Listing,
// a listing becomes functions (functions.h), and functions get their weights (weights.h).

#pragma once

#include <memory>

#include "converters/plugin/format.h"

namespace profconv::perf_annotate {

Match Detect(LineReader& lines, const Gap& gap);
std::unique_ptr<SectionReader> Open(const ReadContext& context);

}  // namespace profconv::perf_annotate
