// Tells the output of `perf stat` from other text. Much text starts with a number and a word.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::perf_stat {

bool MayStart(absl::string_view line);
Match Detect(LineReader& lines, const Gap& gap);

}  // namespace profconv::perf_stat
