// XML as a stream of elements, parsed by expat. Nothing outside the text is loaded, and a text that
// declares entities is refused, so none is ever expanded.

#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/base/memory_budget.h"
#include "converters/io/input.h"

namespace profconv::xml {

// A start tag. The views last until the handler returns.
struct Tag {
  // The value of an attribute, or the empty text.
  absl::string_view operator[](absl::string_view attribute) const;

  absl::string_view name;   // With its namespace prefix, as written.
  const char** attributes;  // Names and values in turn, then null.
};

// An error from a handler ends the parse, which adds the line to it.
class Handler {
 public:
  virtual ~Handler() = default;
  // <!DOCTYPE root ...>
  virtual void Doctype(absl::string_view /*root*/) {}
  virtual absl::Status Start(const Tag& tag) = 0;
  // `text` is what stands between the last tag and this end tag.
  virtual absl::Status End(absl::string_view name, absl::string_view text) = 0;
};

absl::Status Parse(Input& input, Handler& handler, MemoryBudget& memory);

// For detection: gives `handler` the elements of the start of a text, up to the first fault.
void ParseHead(absl::string_view head, Handler& handler);

// The name of the outermost element, or the empty text if `head` is not the start of XML.
std::string RootElement(absl::string_view head);

}  // namespace profconv::xml
