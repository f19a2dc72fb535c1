// The lines of the table that valgrind's callgrind_annotate and cg_annotate print.
//
// clang-format off
//   Ir              Dr
//   --------------------------------------------------------
//   14,646 (100.0%) 4,350 (100.0%)  PROGRAM TOTALS
//
//   Ir              Dr              file:function
//   --------------------------------------------------------
//    6,500 (44.38%) 2,000 (45.98%)  demo.c:work [/bin/demo]
//      328 ( 2.24%)     .           ???:malloc
//
//   row  = ["<"] cost {cost} ["<" | "*" | ">"] [file ":"] function ["[" object "]"]
//   cost = (count | ".") ["(" percent ["," percent] ")"]
// clang-format on
//
// With --tree, "*" marks a function, and "<" and ">" its callers and callees. From valgrind 3.21,
// cg_annotate starts the rows of each file with "<", and lists the file's functions below that.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv::callgrind_annotate {

struct Row {
  enum class Kind { kFunction, kTotals, kCall, kFile };

  Kind kind = Kind::kFunction;
  std::vector<int64_t> costs;
  std::optional<double> percent;  // Of the first cost.
  double rounding = 0;            // Of that percentage.
  absl::string_view file, function, object;
};

std::optional<Row> ParseRow(absl::string_view line);

// The events that a heading names, such as "Ir Dr file:function".
std::optional<std::vector<std::string>> ParseHeading(absl::string_view line);

// A rule, or the title of a part that holds the totals or the table.
bool IsDecoration(absl::string_view line);

}  // namespace profconv::callgrind_annotate
