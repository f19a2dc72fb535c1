// Tells the lines of `perf script` from prose, source code and logs.

#pragma once

#include "converters/formats/perf_script/grammar.h"
#include "converters/plugin/text_reader.h"

namespace profconv::perf_script {

// The lines of --show-task-events and the like, which are no samples.
bool IsSideBand(absl::string_view line);

// A frame that prose or a disassembly would not be taken for.
bool IsTellingFrame(absl::string_view line);

// A line that is a whole record, with its frame at its end.
bool IsOneLineRecord(absl::string_view line);

// These two are the TextReader's.
bool IsRecord(absl::string_view line);
Match Detect(LineReader& lines, const Gap& gap);

}  // namespace profconv::perf_script
