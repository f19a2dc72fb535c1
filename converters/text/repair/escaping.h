// For writers of text: escapes what repair would take for damage when the text is read again.
// Control characters are escaped too, so each result is one line.

#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace profconv {

// For a name anywhere in any line.
std::string EscapeForText(absl::string_view name);

// The same, for a name that is the last thing in a padded row.
std::string EscapeForLineEnd(absl::string_view name);

// For a name in a line that its format's TextReader::is_record accepts. Far less is escaped, since
// such a line is not taken as evidence of damage.
std::string EscapeForRecord(absl::string_view name);

// Whether a line that starts so could be taken for a quotation, a log's line or HTML.
bool StartsLikeDamage(absl::string_view line);

// `text`, which is not empty, with its first byte as \xNN.
std::string EscapeFirstByte(absl::string_view text);

}  // namespace profconv
