// Decides whether what looks like damage in a line is damage.
//
// Names may hold anything: `sort[n>=20]` is not quoted-printable, and `<div id=menu>` may be a
// frame. So a line that is a whole record as it stands is never evidence of damage, and is changed
// only if the text around it shows that damage.

#pragma once

#include <cstdint>
#include <functional>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace profconv::repair {

// Whether a line, as it stands, is a record of a format whose lines hold names of any kind.
using RecordTest = std::function<bool(absl::string_view line)>;

// A line of the input among its neighbours, none of them repaired.
struct Place {
  absl::string_view line;
  int64_t number = 0;
  absl::string_view previous;
  // The next kEvidenceBytes of the input, or fewer at its end.
  absl::FunctionRef<absl::string_view()> following;
};

inline constexpr size_t kEvidenceBytes = 8192;

// Each method is asked about lines that bear the marks of its kind of damage, in their order.
class Evidence {
 public:
  explicit Evidence(RecordTest is_record) : is_record_(std::move(is_record)) {}

  bool IsRecord(absl::string_view line) const { return is_record_ && is_record_(line); }

  // Whether quoted-printable text starts here.
  bool ShowsQuotedPrintable(const Place& place);
  // Whether the text is HTML, so that tags are markup.
  bool ShowsTags(const Place& place);
  // Whether `&lt;` and its like stand for characters.
  bool ShowsEntities(const Place& place);
  // Whether a `>` or a timestamp at the start of the line was put there by mail or by a log. Those
  // mark every line, so a marked record next to an unmarked one has the mark in its name.
  bool ShowsPrefix(const Place& place);

 private:
  // A search that found nothing is not repeated for some lines, which keeps the time linear.
  struct Finding {
    bool found = false;
    int64_t next_search = 0;
  };

  static bool Search(const Place& place, Finding& finding,
                     absl::FunctionRef<bool(absl::string_view line)> proves);

  RecordTest is_record_;
  Finding tags_;
  Finding entities_;
  int64_t next_search_for_encoding_ = 0;
  // The last line of the current run of marked lines, and the verdict on that run.
  int64_t run_end_ = -1;
  bool run_is_damage_ = false;
};

}  // namespace profconv::repair
