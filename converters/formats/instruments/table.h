// The heading and the rows of a Deep Copy. reader.cc has the grammar.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace profconv::instruments {

// The places of the columns that are read.
struct Heading {
  size_t symbol = 0;
  size_t total = 0;
  std::optional<size_t> self;
  std::optional<size_t> count;  // Of allocations.
  std::string self_unit;        // Where the heading has it: "Self (ms)".
};

// Nothing unless the line has, between tabs, a column of symbols and one of weights.
std::optional<Heading> ParseHeading(absl::string_view line);

enum class Dimension { kNone, kTime, kCycles, kBytes };

// In nanoseconds, cycles or bytes.
struct Amount {
  int64_t value = 0;
  int64_t rounding = 0;  // What the last printed digit stands for.
  Dimension dimension = Dimension::kNone;
};

struct Row {
  size_t indent = 0;
  std::string symbol;
  Amount total;
  Amount self;
  Amount count;
  double percent = 0;  // Beside the total, or 0 if none is printed.
  int64_t line = 0;
};

std::optional<Row> ParseRow(absl::string_view line, const Heading& heading);

}  // namespace profconv::instruments
