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

// What an error of the parser means, where the structure of the text is not at fault.
std::string CauseOf(simdjson::error_code error, size_t max_nesting);

// Parses `text`, after which simdjson's padding must be readable.
simdjson::error_code ParsePadded(absl::string_view text, size_t max_nesting,
                                 simdjson::dom::parser& parser, simdjson::dom::document& result);

Value ValueOf(simdjson::dom::element element);

struct Document::Tape {
  simdjson::dom::document document;
  MemoryCharge charge;
  Value root;
};

}  // namespace profconv::json
