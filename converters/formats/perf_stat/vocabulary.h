// The words that the rows of `perf stat` have in all layouts.

#pragma once

#include "absl/strings/string_view.h"
#include "converters/formats/perf_stat/row.h"

namespace profconv::perf_stat {

// Whether all of `word` has the shape, as TakeShape() defines it.
bool HasShape(absl::string_view word, absl::string_view shape);

// "1.000123456", or "summary".
bool IsInterval(absl::string_view word);
// A socket, die, cluster, cache, core or node. The number of its CPUs follows it.
bool IsPlace(absl::string_view word);
// "CPU3" and "comm-42". Each adds to `row`, or is false.
bool ParseCpu(absl::string_view word, Row& row);
bool ParseThread(absl::string_view text, Row& row);

// Removes "<not counted>" or "<not supported>".
bool TakeUncounted(absl::string_view& text);
bool IsUnit(absl::string_view word);

// Whether this is one of the events that perf has on every machine.
bool IsCommonEvent(absl::string_view event);
// Whether a name is common, or is spelled as events are and words of prose are not.
bool LooksLikeEvent(absl::string_view name);

}  // namespace profconv::perf_stat
