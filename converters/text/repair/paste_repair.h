// The one layer that undoes damage from pasting, in front of every text reader. It chains the
// stages of stages.h, each where evidence.h allows. Only lines that look damaged go through it.

#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "converters/text/repair/escaping.h"
#include "converters/text/repair/evidence.h"
#include "converters/text/repair/kinds.h"

namespace profconv {

// Whether repair may change this line. Code that reads raw blocks must leave such a line alone.
bool NeedsRepair(absl::string_view line);
// The part of that test which cannot be made on the pieces of a line. It does not read a long line.
bool StartNeedsRepair(absl::string_view line);

// For a note: "removed mail quoting".
absl::string_view DescribeRepair(Repair kind);

// A line of the input with only these repairs made, which must not be ones that split or join
// lines.
std::string WithRepairs(absl::string_view line, Repairs kinds);

class PasteRepair {
 public:
  explicit PasteRepair(repair::RecordTest is_record) : evidence_(std::move(is_record)) {}

  // Whether every line must be fed, since it may belong to quoted-printable text.
  bool active() const { return quoted_printable_; }

  // Takes a line of the input, which gives no line, one, or many.
  void Feed(const repair::Place& place);
  // The end of the input completes a broken line.
  void Flush();

  // Moves the next repaired line into `line`. False if more must be fed first.
  bool Next(std::string& line);
  bool has_next() const { return position_ != std::string::npos; }
  // The number of the input's line on which that line began, and what was done to it.
  int64_t number() const { return number_; }
  Repairs repairs() const { return repairs_; }

 private:
  void RepairWholeLine(const repair::Place& place);

  repair::Evidence evidence_;
  bool quoted_printable_ = false;
  bool unfinished_ = false;  // text_ ends in a soft line break.
  bool has_prefixes_ = false;
  std::string text_;  // Lines for Next(), from position_ on.
  size_t position_ = std::string::npos;
  size_t flattened_end_ = 0;  // Up to here, text_ is lines that were flattened to one.
  int64_t number_ = 0;
  Repairs repairs_;
};

}  // namespace profconv
