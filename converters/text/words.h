// Taking lines apart. Nothing here allocates or depends on the locale.

#pragma once

#include <algorithm>
#include <cstddef>

#include "absl/strings/string_view.h"
#include "converters/base/path.h"

namespace profconv {

constexpr bool IsBlank(char c) { return c == ' ' || c == '\t'; }
constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
// Lower case only, as every profiler prints it.
constexpr bool IsHexDigit(char c) { return IsDigit(c) || (c >= 'a' && c <= 'f'); }

inline bool IsDigits(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), IsDigit);
}

inline bool IsHex(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), IsHexDigit);
}

inline absl::string_view TrimLeft(absl::string_view text) {
  while (!text.empty() && IsBlank(text.front())) text.remove_prefix(1);
  return text;
}

// Takes a carriage return too.
inline absl::string_view TrimRight(absl::string_view text) {
  while (!text.empty() && (IsBlank(text.back()) || text.back() == '\r')) text.remove_suffix(1);
  return text;
}

inline absl::string_view Trim(absl::string_view text) { return TrimLeft(TrimRight(text)); }

// A cell that a spreadsheet may have padded or quoted.
inline absl::string_view TrimCell(absl::string_view cell) {
  cell = Trim(cell);
  const bool quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
  return quoted ? Trim(cell.substr(1, cell.size() - 2)) : cell;
}

// Removes the first word and the blanks before it, and returns it. Empty if there is none.
inline absl::string_view TakeWord(absl::string_view& text) {
  text = TrimLeft(text);
  size_t size = 0;
  while (size < text.size() && !IsBlank(text[size])) ++size;
  const absl::string_view word = text.substr(0, size);
  text.remove_prefix(size);
  return word;
}

// Removes the last word and the blanks after it, and returns it.
inline absl::string_view TakeLastWord(absl::string_view& text) {
  text = TrimRight(text);
  size_t start = text.size();
  while (start > 0 && !IsBlank(text[start - 1])) --start;
  const absl::string_view word = text.substr(start);
  text.remove_suffix(word.size());
  return word;
}

inline absl::string_view FirstWord(absl::string_view text) { return TakeWord(text); }
inline absl::string_view LastWord(absl::string_view text) { return TakeLastWord(text); }

// Removes the first line and its end, and returns it without the blanks at its end.
inline absl::string_view TakeLine(absl::string_view& text) {
  const size_t end = std::min(text.find('\n'), text.size());
  const absl::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return TrimRight(line);
}

// The column after `c` when it is printed at `column`, with tab stops every eight.
constexpr size_t NextColumn(size_t column, char c) {
  return c == '\t' ? (column | 7) + 1 : column + 1;
}

// The column of the first character that is not a blank.
inline size_t IndentOf(absl::string_view line) {
  size_t column = 0;
  for (size_t i = 0; i < line.size() && IsBlank(line[i]); ++i) column = NextColumn(column, line[i]);
  return column;
}

// Removes a beginning of the given shape, in which 9 stands for a digit and * for any run of them.
inline bool TakeShape(absl::string_view& text, absl::string_view shape) {
  size_t at = 0;
#pragma GCC unroll 16
  for (const char wanted : shape) {
    const bool digit = wanted == '9' || wanted == '*';
    if (at == text.size() || (digit ? !IsDigit(text[at]) : text[at] != wanted)) return false;
    ++at;
    while (wanted == '*' && at < text.size() && IsDigit(text[at])) ++at;
  }
  text.remove_prefix(at);
  return true;
}

}  // namespace profconv
