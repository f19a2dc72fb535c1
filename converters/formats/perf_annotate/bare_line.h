// The lines of --stdio2 and of the browser. They are bare: most have no address, and a value of
// zero is left blank.
//
// clang-format off
//   Samples: 431  of event 'cycles', 4000 Hz, Event count (approx.): 107750, [percent: local period]
//   mid() /bin/demo                            mid  /bin/demo [Percent: local period]
//   Percent      000000000000119f <mid>:       Percent│       push %rbp
//    65.79  31:    cmp    %rax,%rdx             65.79 │31:┌─→cmp  %rax,%rdx
//                ↑ jne    31                          │   └──jne  31
//
//   line = {value} {other column} ["│"] [offset ":"] [arrows] (instruction | source code)
// clang-format on

#pragma once

#include <cstddef>
#include <optional>

#include "absl/strings/string_view.h"
#include "converters/formats/perf_annotate/grammar.h"
#include "converters/text/line_reader.h"

namespace profconv::perf_annotate {

// The width of a column of percentages or samples. All other text stands to the right of it.
inline constexpr size_t kValueWidth = 7;

// What a heading says about the lines below it.
struct BareColumns {
  std::optional<Column> column;
  size_t indent = 0;
  size_t values_end = absl::string_view::npos;  // In bytes, where the column IPC follows.
};

// How surely a text is an instruction.
enum class Instruction { kNo, kMaybe, kYes };

struct BareLine {
  Row row;  // Its address is an offset into the function. It has no values if the line has none.
  bool has_bar = false;
  Instruction instruction = Instruction::kNo;
};

BareLine ParseBareLine(absl::string_view line, const BareColumns& columns);

// Whether a line has the browser's bar, with nothing but figures before it.
bool HasBar(absl::string_view line);

// The column of the first row from the line `ahead` on, for a listing that does not name it.
Column InferColumn(LineReader& lines, size_t ahead, size_t indent);

// What the lines from `ahead` on hold, up to the first that cannot belong to a listing. It peeks at
// a few dozen lines at most.
struct Evidence {
  int instructions = 0;
  bool has_percentage = false;  // Beside an instruction.
};
Evidence FindEvidence(LineReader& lines, size_t ahead);

}  // namespace profconv::perf_annotate
