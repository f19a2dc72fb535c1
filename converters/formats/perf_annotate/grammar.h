// The lines of `perf annotate --stdio`, and the headings of all layouts.
//
// clang-format off
//    Percent |  Source code & Disassembly of demo for cycles (38 samples, percent: local period)
//            : 5    000000000000119f <mid>:
//            : 7    demo.c:8
//      65.79 :   11d0:   cmp    %rax,%rdx
//
//   title  = column "|" "Source code & Disassembly of" binary ["for" event ["(" n "samples" ...]]
//   row    = [file ":" line] value {value} ":" address ":" instruction ["//" file ":" line]
//   remark = ":" (symbol | file ":" line | source code)
// clang-format on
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

inline constexpr absl::string_view kBar = "│";  // Between the values and the code, in the browser.

enum class Column { kPercent, kSamples, kPeriod };

struct Title {
  Column column = Column::kPercent;
  std::string binary;
  std::string function;             // Only a bare heading names the function.
  std::vector<std::string> events;  // Empty if the title names none.
  std::optional<int64_t> samples;   // Of this function.
  bool global = false;              // Percentages are said to be of the whole recording.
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
  int64_t line = 0;  // In the input.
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
// The three lines that head a listing of --stdio2 or the browser. Each adds to `title`, or is
// false.
bool ParseEventLine(absl::string_view line, Title& title);
bool ParseFunctionLine(absl::string_view line, Title& title);
bool ParseColumnLine(absl::string_view line, Title& title);

std::optional<Row> ParseRow(absl::string_view line);
// A row of the summary that -l prints: "70.00 demo.c:41".
std::optional<Row> ParseSummaryRow(absl::string_view line);

// The parts that rows have in all layouts. The values are all percentages, or all counts.
void TakeValues(absl::string_view& line, Row& row);
std::optional<uint64_t> TakeAddress(absl::string_view& line);  // "11d0:"
void SetInstruction(absl::string_view text, Row& row);

absl::string_view WithoutScrollBar(absl::string_view line);
bool IsRule(absl::string_view line);
// Whether a line stands for rows that the author of a paste left out: "...", "[snip]".
bool IsElision(absl::string_view line);
// Whether a line of --stdio has no value: it is source code, or a label.
bool IsRemark(absl::string_view line);
std::optional<Symbol> ParseSymbol(absl::string_view line);
std::optional<Source> ParseSource(absl::string_view line);
std::optional<Target> ParseTarget(absl::string_view instruction);

}  // namespace profconv::perf_annotate
