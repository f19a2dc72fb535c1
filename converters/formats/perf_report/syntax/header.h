// The lines above a table of `perf report` or `perf top`. Any of them may be missing.
//
// clang-format off
//   # Total Lost Samples: 0
//   # Samples: 48K of event 'cycles'
//   # Event count (approx.): 5584629075
//   # Children      Self  Command  Shared Object  Symbol
//   # ........  ........  .......  .............  ......
// clang-format on
//
// The interactive view has no "#" and puts the counts on one line. Before 3.5 the first line was
// "# Events: 4K cycles". Each screen of `perf top --stdio` starts with "PerfTop:".

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv::perf_report {

inline constexpr absl::string_view kEventCount = "Event count (approx.):";

enum class Role {
  // Numbers, one for each event of a group.
  kChildren,
  kSelf,  // Also Overhead.
  kSamples,
  kPeriod,
  kOtherNumber,  // sys, usr: parts of the overhead.
  // Keys.
  kComm,
  kThread,  // "12:my worker"
  kCpu,
  kBinary,
  kSymbol,
  kOtherSymbol,  // Of the data, or of a branch's target.
  kOtherKey,
};

inline bool IsNumber(Role role) { return role <= Role::kOtherNumber; }

struct Column {
  Role role;
  std::string title;
};

struct Header {
  bool Has(Role role) const;
  size_t member_count() const { return events.empty() ? 1 : events.size(); }

  std::vector<std::string> events;  // Several in a group.
  std::optional<int64_t> samples;   // Rounded down to a multiple of `samples_unit`.
  int64_t samples_unit = 1;
  std::optional<int64_t> event_count;
  int64_t lost = 0;
  bool refresh = false;
  bool live = false;  // Of perf top, whose rows fade while its count of samples grows.

  std::vector<Column> columns;
  bool inferred = false;      // The columns come from the shape of a row, not from titles.
  bool hierarchy = false;     // Each key has rows of its own.
  bool bare_symbols = false;  // Symbols have no "[.]" before them.
  bool wall_clock = false;    // The percentages are the Latency column: shares of elapsed time.
  char separator = 0;         // Of -t.
  std::string unsupported;    // Why the table cannot be read.

  // With a filter such as --comms shop, perf prints the value here and omits its column.
  std::string comm, binary, symbol;

  // From header lines that only profconv writes.
  std::string unit;
  int decimals = 0;
  bool written_by_profconv = false;  // The trees have periods and are in callee order.
  bool unpruned = false;
};

absl::string_view WithoutHash(absl::string_view line);
// Whether a line begins a table's header: "Samples:", "Events:" or "PerfTop:".
bool IsOpening(absl::string_view line);
// Whether a line holds the titles of a table's columns.
bool IsTitles(absl::string_view line);
// A cheaper test that every such line passes, once it has lost its "#".
bool MayBeTitles(absl::string_view line);
// Whether `rest` holds the titles that mail wrapped off the end of `titles`.
bool ContinuesTitles(absl::string_view titles, absl::string_view rest);
// Sets the columns from a line of titles without its "#".
void ParseTitles(absl::string_view text, Header& header);
// Adds what a line says to `header`. Returns false if the line is not part of a header.
bool ParseHeaderLine(absl::string_view line, Header& header);

}  // namespace profconv::perf_report
