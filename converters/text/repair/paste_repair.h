// The one layer that undoes damage from pasting, in front of every text reader. It chains the
// stages of stages.h, and only lines that show damage go through it.

#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"

namespace profconv {

// Whether repair would change this line. Code that reads raw blocks must leave such a line alone.
bool NeedsRepair(absl::string_view line);
// The part of that test which cannot be made on the pieces of a line. It does not read a long one.
bool StartNeedsRepair(absl::string_view line);

// For writers of text: a name on one line, with all escaped that repair would take for damage.
std::string EscapeForText(absl::string_view name);

class PasteRepair {
 public:
  explicit PasteRepair(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  // Whether any line at all must be fed, since it may belong to quoted-printable text.
  bool active() const { return quoted_printable_; }

  // Takes a line of the input. It gives no line, one, or many.
  void Feed(absl::string_view line, int64_t number);
  // The end of the input completes a broken line.
  void Flush();

  // Moves the next repaired line into `line`. False if more must be fed first.
  bool Next(std::string& line);
  bool has_next() const { return position_ != std::string::npos; }
  // The number of the input's line on which that one began.
  int64_t number() const { return number_; }

 private:
  void Note(absl::string_view what);

  Diagnostics& diagnostics_;
  bool quoted_printable_ = false;
  bool unfinished_ = false;  // text_ ends in a soft line break.
  bool flattened_ = false;
  std::string text_;  // Lines for Next(), from position_ on.
  size_t position_ = std::string::npos;
  int64_t number_ = 0;
};

}  // namespace profconv
