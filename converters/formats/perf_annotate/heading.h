// The lines that open a listing, in all layouts, and as mail wraps them.

#pragma once

#include <optional>
#include <vector>

#include "converters/formats/perf_annotate/bare_line.h"
#include "converters/formats/perf_annotate/grammar.h"
#include "converters/text/gap.h"
#include "converters/text/line_reader.h"

namespace profconv::perf_annotate {

struct Heading {
  Title title;
  bool bare = false;  // In the layout of --stdio2 or the browser.
  BareColumns columns;
  std::vector<Row> summary;    // The hottest source lines, which -l prints above the title.
  std::vector<size_t> strays;  // The lines inside the heading that are no part of it.
  size_t size = 0;             // In lines. A last line that also holds the symbol is not counted.
};

// The heading that starts at the current line. It only peeks.
std::optional<Heading> FindHeading(LineReader& lines);

// Takes the function's name from the line above the current one, if that is the browser's title.
void AddTitleFromGap(const Gap& gap, int64_t current_line, Title& title);

}  // namespace profconv::perf_annotate
