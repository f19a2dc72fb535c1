#include "converters/common/json/parser.h"

#include <re2/re2.h>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/json_outline.h"
#include "converters/text/lanes.h"

namespace profconv::json {
namespace {

// JavaScript writes half a surrogate pair as an escape, where a string was cut inside a character.
// simdjson refuses that, so each becomes the escape of U+FFFD. False if there is none.
bool ReplaceLoneSurrogates(char* bytes, size_t size) {
  constexpr size_t kEscapeBytes = 6;
  const absl::string_view text(bytes, size);
  const auto is_half = [&](size_t at, absl::string_view second_digits) {
    return at + kEscapeBytes <= size && absl::StartsWithIgnoreCase(text.substr(at), "\\ud") &&
           absl::StrContains(second_digits, absl::ascii_tolower(text[at + 3]));
  };
  bool replaced = false;
  for (size_t at = text.find('\\'); at != text.npos; at = text.find('\\', at + 2)) {
    if (is_half(at, "89ab") && is_half(at + kEscapeBytes, "cdef")) {
      at += kEscapeBytes;
    } else if (is_half(at, "89abcdef")) {
      std::copy_n("fffd", 4, bytes + at + 2);
      replaced = true;
    }
  }
  return replaced;
}

// JSON sets no limit on integers, but simdjson refuses those beyond 64 bits. So the last three
// digits of each become "e03". False if there is none.
bool RoundHugeIntegers(char* bytes, size_t size) {
  static const RE2* const token =
      new RE2(R"re((?s)"(?:[^"\\]|\\.)*"|(-?[0-9][-+.eE0-9]*))re", RE2::Latin1);
  bool rounded = false;
  re2::StringPiece rest(bytes, size);
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, *token, &found);) {
    const absl::string_view number(found.data(), found.size());
    int64_t small = 0;
    uint64_t large = 0;
    if (number.size() < 19 || number.find_first_not_of("0123456789", 1) != number.npos ||
        absl::SimpleAtoi(number, &small) || absl::SimpleAtoi(number, &large))
      continue;
    std::copy_n("e03", 3, bytes + (number.end() - bytes) - 3);
    rounded = true;
  }
  return rounded;
}

// What an error of the parser means, where the structure of the text is not at fault.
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

// Parses `text`, after which simdjson's padding must be readable.
simdjson::error_code ParsePadded(absl::string_view text, size_t max_nesting,
                                 simdjson::dom::parser& parser, simdjson::dom::document& result) {
  if (parser.capacity() < text.size() || parser.max_depth() != max_nesting + 1) {
    const size_t capacity = std::max(text.size(), parser.capacity());
    if (const simdjson::error_code error = parser.allocate(capacity, max_nesting + 1)) return error;
  }
  return parser.parse_into_document(result, text.data(), text.size(), false).error();
}

}  // namespace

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

simdjson::error_code ParseItems(char* text, size_t size, size_t max_nesting,
                                simdjson::dom::parser& parser, simdjson::dom::document& items) {
  const char before = std::exchange(text[-1], '[');
  const char after = std::exchange(text[size], ']');
  const auto parse = [&] { return ParsePadded({text - 1, size + 2}, max_nesting, parser, items); };
  simdjson::error_code error = parse();
  if (error != simdjson::SUCCESS &&
      (int{ReplaceLoneSurrogates(text, size)} | int{RoundHugeIntegers(text, size)}) != 0)
    error = parse();
  text[-1] = before;
  text[size] = after;
  return error;
}

absl::Status ExplainItem(simdjson::error_code error, Place place, absl::string_view text,
                         size_t size, size_t max_nesting) {
  const std::string bracketed = absl::StrCat("[", text.substr(0, size), "]");
  const Outline outline = OutlineOf(bracketed);
  const bool malformed = outline.shape == Outline::Shape::kMalformed;
  const size_t at = malformed ? std::min(outline.text.size() - 1, size) : 0;
  return ErrorAt(place.After(text.substr(0, at)), text.substr(at),
                 malformed ? "the JSON is malformed" : CauseOf(error, max_nesting));
}

}  // namespace profconv::json
