// The kinds of damage that text suffers in terminals, logs, web pages and mail. The functions find
// or undo one kind in one line. Those that undo it say whether they changed the line. Whether they
// should is decided by evidence.h.

#pragma once

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace profconv::repair {

// Whether the line holds anything that RemoveColour(), RestoreSpaces() or a function for markup
// would change. For nearly all lines this is very quick.
bool HasMarksInside(absl::string_view line);

// Terminal escape sequences: colours, and erasing or moving.
bool RemoveColour(std::string& line);

// No-break spaces become spaces, and a byte order mark from a concatenated file goes.
bool RestoreSpaces(std::string& line);
// Whether one of those stands at the start of the line or next to a blank, and so in no name.
bool PadsWithNoBreakSpaces(absl::string_view line);

// The length of what a log puts before each line, or 0:
//   "2026-03-04T10:11:12.1234567Z "  "[10:11:12] "  "[   12.345678] "  "#7 1.234 "
//   "Mar 11 08:14:02 host unit[12]: "
size_t LogPrefixLength(absl::string_view line);

// Whether the line has a tag of HTML that could not be the argument of a C++ template.
bool HasTags(absl::string_view line);
// Whether the line starts with <pre>, <code> or <html>, and whether it has </span>, <br> or the
// like.
bool OpensHtmlBlock(absl::string_view line);
bool HasEndTag(absl::string_view line);
// Where a tag ends a line, the result holds a line feed.
bool RemoveTags(std::string& line);

bool HasEntities(absl::string_view line);
// Whether the line has a "<" that opens no tag, which HTML would have escaped.
bool HasBareBracket(absl::string_view line);
// Whether the line has none of those, but "&lt;" and then "&gt;", or a quotation mark as "&gt;".
bool HasEscapedBrackets(absl::string_view line);
bool DecodeEntities(std::string& line);

// Puts a line feed between a code fence and text that shares its line.
bool DetachFences(std::string& line);

// The length of the "> > " before a quoted line, or 0.
size_t QuoteLength(absl::string_view line);

// Whether this is a quoted text whose line ends became spaces: "># Overhead > 17.72% main > |".
bool IsFlattened(absl::string_view line);
// The length of the first line in such a text.
size_t FlattenedLineLength(absl::string_view text);

// Whether an encoder of quoted-printable could have written the line.
bool FitsQuotedPrintable(absl::string_view line);
// Whether the line fits and has something to decode, or is the header that announces the encoding.
bool MayBeQuotedPrintable(absl::string_view line);
// How much a line speaks for the encoding. Hints from several lines add up.
struct EncodingHints {
  static constexpr int kProof = 2;
  int soft_break = 0;
  int codes = 0;
};
EncodingHints HintsOfQuotedPrintable(absl::string_view line);
// Appends the decoded line. Returns whether it goes on in the next.
bool DecodeQuotedPrintable(absl::string_view line, std::string& out);

}  // namespace profconv::repair
