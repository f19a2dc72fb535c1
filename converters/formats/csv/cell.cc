#include "converters/formats/csv/cell.h"

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "converters/base/escape.h"

namespace profconv::csv {

std::string TextCell(absl::string_view bytes) {
  std::string text = Printable(bytes);
  const size_t first = text.find_first_not_of(' ');
  if (first != text.npos && absl::StrContains("=+-@'", text[first])) text.insert(0, "'");
  // Some spreadsheets split at a semicolon as well.
  if (text.find_first_of(",\";") == text.npos) return text;
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

}  // namespace profconv::csv
