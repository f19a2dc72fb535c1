#include "converters/common/lines/damage.h"

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"
#include "converters/text/words.h"

namespace profconv {

void DamageLog::SkipRecord(const Line& line, absl::string_view cause) {
  diagnostics_.Report(Code::kDamagedRecord, absl::StrCat("skipped a record, since ", cause),
                      line.number, line.text);
  if (skipped_++ > 0) return;
  first_line_ = line.number;
  first_cause_ = absl::StrCat(cause, ": ", Quoted(TrimLeft(line.text)));
}

void DamageLog::SkipLines(const Gap& gap) {
  gap.reported = true;
  diagnostics_.Report(Code::kSkippedLines, "skipped a line inside the profile", gap.first_number,
                      gap.first, gap.other_lines);
}

absl::Status DamageLog::Check(int64_t records_read) const {
  if (skipped_ <= records_read) return absl::OkStatus();
  return InputError(first_line_,
                    absl::StrCat(skipped_, " of ", skipped_ + records_read,
                                 " records cannot be read, the first since ", first_cause_));
}

absl::Status TooDeepError(int64_t line) {
  return InputError(line, absl::StrCat("the stack has more than ", kMaxStackFrames, " frames"));
}

absl::Status TooManyLabelsError(int64_t line) {
  return InputError(line, absl::StrCat("the sample has more than ", kMaxLabels, " labels"));
}

}  // namespace profconv
