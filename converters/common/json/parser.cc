#include "converters/common/json/parser.h"

#include <algorithm>
#include <bit>
#include <string>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/lanes.h"

namespace profconv::json {

Place Place::After(absl::string_view text) const {
  Place place = {line, column + std::ssize(text)};
  size_t at = 0;
  for (; at + kStride <= text.size(); at += kStride) {
    if (const uint64_t ends = FindInStride(&text[at], '\n')) place.line += std::popcount(ends);
  }
  place.line += std::count(text.begin() + at, text.end(), '\n');
  if (place.line != line) place.column = static_cast<int64_t>(text.size() - text.rfind('\n'));
  return place;
}

absl::Status ErrorAt(Place place, absl::string_view rest, absl::string_view cause) {
  constexpr size_t kShownBytes = 20;
  rest = rest.substr(0, kShownBytes);
  return InputError(place.line, absl::StrCat(cause, " at column ", place.column, ": ",
                                             Quoted(rest.substr(0, rest.find('\n')))));
}

absl::Status CutShortError() { return InputError("the JSON is cut short"); }

std::string CauseOf(simdjson::error_code error, size_t max_nesting) {
  switch (error) {
    case simdjson::MEMALLOC:
      return "there is not enough memory for the JSON";
    case simdjson::DEPTH_ERROR:
      return absl::StrCat("the JSON is nested more than ", max_nesting, " deep");
    case simdjson::UTF8_ERROR:
      return "the JSON is not valid UTF-8";
    case simdjson::STRING_ERROR:
      return "a string in the JSON has an invalid escape";
    case simdjson::NUMBER_ERROR:
    case simdjson::NUMBER_OUT_OF_RANGE:
      return "a number in the JSON is malformed or out of range";
    default:
      return "the JSON is malformed";
  }
}

simdjson::error_code ParsePadded(absl::string_view text, size_t max_nesting,
                                 simdjson::dom::parser& parser, simdjson::dom::document& result) {
  if (parser.capacity() < text.size() || parser.max_depth() != max_nesting + 1) {
    const size_t capacity = std::max(text.size(), parser.capacity());
    if (const simdjson::error_code error = parser.allocate(capacity, max_nesting + 1)) return error;
  }
  return parser.parse_into_document(result, text.data(), text.size(), false).error();
}

}  // namespace profconv::json
