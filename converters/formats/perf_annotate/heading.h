// The lines that open a listing, in all layouts, and as mail wraps them.

#pragma once

#include <optional>

#include "converters/formats/perf_annotate/grammar.h"
#include "converters/text/line_reader.h"

namespace profconv::perf_annotate {

struct Heading {
  Title title;
  bool bare = false;  // In the layout of --stdio2.
  size_t size = 0;    // In lines. It leaves out a last line that also holds the symbol.
};

// The heading that starts at the current line. It only peeks.
std::optional<Heading> FindHeading(LineReader& lines);

}  // namespace profconv::perf_annotate
