// Names are bytes from a stranger's file. These functions keep a name from meaning anything to a
// terminal or to an output format. A byte that is not allowed is written as \xNN, so distinct names
// stay distinct.

#pragma once

#include <string>

#include "absl/strings/string_view.h"

namespace profconv {

// Escapes control characters, line ends among them. Invalid UTF-8 stays. For text formats.
std::string OneLine(absl::string_view bytes);

// Escapes invalid UTF-8. Control characters stay. For formats that demand UTF-8.
std::string ValidUtf8(absl::string_view bytes);

// Escapes both. For terminals and markup.
std::string Printable(absl::string_view bytes);

// Printable, clipped to a few dozen characters, in quotes. For messages.
std::string Quoted(absl::string_view bytes);

// A JSON string literal, with its quotes.
std::string JsonString(absl::string_view bytes);

// Appends a code point as UTF-8.
void AppendUtf8(char32_t code_point, std::string& out);

}  // namespace profconv
