// simdjson's parser, for Document and Stream. Only common/json/ includes this header.

#pragma once

#include <simdjson.h>

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/common/json/document.h"

namespace profconv::json {

// What the parser and its result take together, for each byte of text.
inline constexpr size_t kParserBytesPerByte = 14;

// Where a byte is in the input. Both numbers count from 1.
struct Place {
  // The place after `text`, which starts here.
  Place After(absl::string_view text) const;

  int64_t line = 1;
  int64_t column = 1;
};

// "`cause` at column 7: '...'", on the line of `place`. `rest` is the text from there on.
absl::Status ErrorAt(Place place, absl::string_view rest, absl::string_view cause);
absl::Status CutShortError();

// Parses `size` bytes as the items of an array. One byte before them and 64 after them must be
// writable.
simdjson::error_code ParseItems(char* text, size_t size, size_t max_nesting,
                                simdjson::dom::parser& parser, simdjson::dom::document& items);
// The error for the one item in the first `size` bytes of `text`, which did not parse.
absl::Status ExplainItem(simdjson::error_code error, Place place, absl::string_view text,
                         size_t size, size_t max_nesting);

Value ValueOf(simdjson::dom::element element);
void AssignValue(simdjson::dom::element element, Value& value);

struct Document::Tape {
  simdjson::dom::document document;
  MemoryCharge charge;
  Value root;
};

}  // namespace profconv::json
