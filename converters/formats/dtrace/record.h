// One stack with its count, as DTrace or bcc prints it. reader.cc has the grammar.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/model/builder.h"
#include "converters/text/line_reader.h"

namespace profconv::dtrace {

// The views are of lines that have not been passed.
struct Record {
  std::vector<Frame> frames;  // Leaf first in each half.
  size_t second_half = 0;     // Where the frames after a blank line start, or 0.
  std::vector<absl::string_view> keys;
  absl::string_view comm;
  absl::string_view pid;
  std::optional<int64_t> count;  // Nothing if the record does not end.
  size_t lines = 0;
  std::vector<size_t> strays;  // Places of lines that are none of the above.
  bool proven = false;         // It has a line that only these tools print.
};

// Whether a header or another record comes directly before. In other text, a record ends at the
// first line that is unlike a frame, so that a log is not scanned again from each of its lines.
enum class Place { kAfterRecord, kInOtherText };

// The record that starts `ahead` of the current line.
Record PeekRecord(LineReader& lines, size_t ahead, Place place);

// A quick test that the first line of a record passes, unless that line is a key or a count.
bool MayBeFrame(absl::string_view trimmed_line);

}  // namespace profconv::dtrace
