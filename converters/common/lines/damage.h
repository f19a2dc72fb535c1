// What readers of many records do about the ones they cannot read.

#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "converters/base/diagnostics.h"
#include "converters/text/gap.h"
#include "converters/text/line_reader.h"

namespace profconv {

class DamageLog {
 public:
  explicit DamageLog(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  // Counts a record that is left out because of `line`. `cause` is a constant phrase.
  void SkipRecord(const Line& line, absl::string_view cause);
  // Counts the other text in a gap inside a profile.
  void SkipLines(const Gap& gap);
  // An error if more records were skipped than were read, since the rest would misrepresent the
  // profile.
  absl::Status Check(int64_t records_read) const;

 private:
  Diagnostics& diagnostics_;
  int64_t skipped_ = 0;
  int64_t first_line_ = 0;
  std::string first_cause_;
};

absl::Status TooDeepError(int64_t line);
absl::Status TooManyLabelsError(int64_t line);

}  // namespace profconv
