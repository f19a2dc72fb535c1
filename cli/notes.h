// Gathers the notes of a whole run into at most two lines, so that warnings stand out.

#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"

namespace profconv::cli {

class Notes {
 public:
  // Takes the notes among `diagnostics`, which concern `file`.
  void Add(absl::string_view file, const Diagnostics& diagnostics);

  // One line for what was done to the text, and one for all other notes. Each has every code.
  std::vector<std::string> Lines() const;

 private:
  struct Group {
    std::string Line() const;

    Diagnostics notes;
    std::string file;  // Empty if the notes concern several files.
  };

  Group on_text_;
  Group on_result_;
};

}  // namespace profconv::cli
