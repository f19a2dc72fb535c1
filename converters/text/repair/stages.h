// The kinds of damage that text suffers in terminals, logs, web pages and mail. Each function
// undoes one kind in one line and says whether it did. It acts only on what no profiler prints.

#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace profconv::repair {

// Terminal escape sequences: colours, and erasing or moving.
bool RemoveColour(std::string& line);

// No-break spaces become spaces, and a byte order mark from a concatenated file goes.
bool RestoreSpaces(std::string& line);

// The length of what a log puts before each line, or 0:
//   "2026-03-04T10:11:12.1234567Z "  "[10:11:12] "  "[   12.345678] "  "#7 1.234 "
size_t LogPrefixLength(absl::string_view line);

// HTML tags and entities, and code fences that share a line with the text. Where markup ends a
// line, the result holds a line feed.
bool RemoveMarkup(std::string& line);

// The length of the "> > " before a quoted line, or 0.
size_t QuoteLength(absl::string_view line);

// Whether this is a quoted text whose line ends became spaces: "># Overhead > 17.72% main > |".
bool IsFlattened(absl::string_view line);
// The length of the first line in such a text.
size_t FlattenedLineLength(absl::string_view text);

// Whether a line could only be quoted-printable, and whether it could be.
bool ProvesQuotedPrintable(absl::string_view line);
bool FitsQuotedPrintable(absl::string_view line);
// Appends the decoded line. Returns whether it goes on in the next.
bool DecodeQuotedPrintable(absl::string_view line, std::string& out);

}  // namespace profconv::repair
