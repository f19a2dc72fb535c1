// The lines of `perf annotate`. With --stdio, a listing is:
//
//    Percent |  Source code & Disassembly of demo for cycles (38 samples, percent: local period)
//            : 5    000000000000119f <mid>:
//            : 7    demo.c:8
//      65.79 :   11d0:   cmp    %rax,%rdx
//
//   title = column "|" "Source code & Disassembly of" binary ["for" event ["(" n "samples" ...]]
//   row   = [file ":" line] value {value} ":" address ":" instruction ["//" file ":" line]
//
// With --stdio2 and in the browser, rows have no address, and no value where it is zero:
//
//   Samples: 431  of event 'cycles', 4000 Hz, Event count (approx.): 107750, [percent: local
//   period] mid() /bin/demo Percent       000000000000119f <mid>:
//    65.79  31:   cmp    %rax,%rdx
//
//   row = value {value} ["│"] [offset ":"] instruction
//
// The column is Percent, Samples or Period. A group of events has one value for each member.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv::perf_annotate {

// Names that are copied to each row or function are bounded, so that memory stays linear.
inline constexpr size_t kMaxRepeatedBytes = 1024;

enum class Column { kPercent, kSamples, kPeriod };

struct Title {
  Column column = Column::kPercent;
  std::string binary;
  std::string function;             // Only --stdio2 names it here.
  std::vector<std::string> events;  // Empty if they are not named.
  std::optional<int64_t> samples;   // Of this function.
  bool global = false;              // It says that percentages are of the whole recording.
};

struct Source {
  std::string file;
  int64_t line = 0;
};

struct Row {
  std::vector<double> values;
  bool in_percent = false;
  std::optional<uint64_t> address;
  std::string instruction;
  Source source;
  int64_t line = 0;  // Of the text.
};

// Where a symbol starts.
struct Symbol {
  uint64_t address = 0;
  absl::string_view name;
};

// An operand such as "11af <mid+0x10>".
struct Target {
  uint64_t address = 0;
  Symbol symbol;
};

std::optional<Title> ParseTitle(absl::string_view line);
// The three lines that head a listing of --stdio2. Each adds to `title`, or is false.
bool ParseEventLine(absl::string_view line, Title& title);
bool ParseFunctionLine(absl::string_view line, Title& title);
bool ParseColumnLine(absl::string_view line, Title& title);

std::optional<Row> ParseRow(absl::string_view line);
// A row of --stdio2. Its address is an offset into the function, where it has one.
std::optional<Row> ParseBareRow(absl::string_view line, Column column);
// Whether a line has the browser's bar, with nothing but values before it.
bool HasBar(absl::string_view line);
// Whether a line of --stdio has no value: it is source code, or a label.
bool IsRemark(absl::string_view line);
std::optional<Symbol> ParseSymbol(absl::string_view line);
std::optional<Source> ParseSource(absl::string_view line);
std::optional<Target> ParseTarget(absl::string_view instruction);

}  // namespace profconv::perf_annotate
