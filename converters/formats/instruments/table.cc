#include "converters/formats/instruments/table.h"

#include <cmath>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv::instruments {
namespace {

struct Unit {
  absl::string_view name;
  double size;
  Dimension dimension;
};

constexpr double kKibi = 1024;
constexpr Unit kUnits[] = {{"", 1, Dimension::kNone},
                           {"ns", 1, Dimension::kTime},
                           {"\u00b5s", 1e3, Dimension::kTime},
                           {"\u03bcs", 1e3, Dimension::kTime},
                           {"us", 1e3, Dimension::kTime},
                           {"ms", 1e6, Dimension::kTime},
                           {"s", 1e9, Dimension::kTime},
                           {"min", 60e9, Dimension::kTime},
                           {"h", 3600e9, Dimension::kTime},
                           {"cycles", 1, Dimension::kCycles},
                           {"Kc", 1e3, Dimension::kCycles},
                           {"Mc", 1e6, Dimension::kCycles},
                           {"Gc", 1e9, Dimension::kCycles},
                           {"Tc", 1e12, Dimension::kCycles},
                           {"Bytes", 1, Dimension::kBytes},
                           {"KB", kKibi, Dimension::kBytes},
                           {"KiB", kKibi, Dimension::kBytes},
                           {"MB", kKibi* kKibi, Dimension::kBytes},
                           {"MiB", kKibi* kKibi, Dimension::kBytes},
                           {"GB", kKibi* kKibi* kKibi, Dimension::kBytes},
                           {"GiB", kKibi* kKibi* kKibi, Dimension::kBytes}};

// Instruments prints one or two decimals in the user's locale, so a point or a comma before three
// digits parts thousands.
bool ParseNumber(absl::string_view text, double& value, double& last_digit) {
  const size_t mark = text.find_last_of(".,");
  const size_t decimals = mark == text.npos || text.size() - mark == 4 ? 0 : text.size() - mark - 1;
  last_digit = std::pow(10.0, -static_cast<double>(decimals));
  if (!absl::SimpleAtod(absl::StrReplaceAll(text, {{".", ""}, {",", ""}}), &value)) return false;
  value *= last_digit;
  return true;
}

// "1.48 s   74.0%", "4273.0ms", "693", or "-" for nothing.
std::optional<Amount> ParseAmount(absl::string_view cell, absl::string_view default_unit) {
  cell = Trim(cell);
  if (cell == "-") return Amount();
  const absl::string_view number = cell.substr(0, cell.find_first_not_of("0123456789.,"));
  absl::string_view name = FirstWord(cell.substr(number.size()));
  if (name.empty() || (absl::EndsWith(name, "%") && name != "%")) name = default_unit;
  const Unit* unit = std::find_if(std::begin(kUnits), std::end(kUnits),
                                  [&](const Unit& known) { return known.name == name; });
  double value = 0;
  double last_digit = 0;
  constexpr double kLargest = 1e18;
  if (unit == std::end(kUnits) || !ParseNumber(number, value, last_digit) ||
      !(value * unit->size < kLargest))
    return std::nullopt;
  const bool exact = value == 0 || unit->size == 1;
  return Amount{std::llround(value * unit->size), exact ? 0 : std::llround(last_digit * unit->size),
                unit->dimension};
}

// 74 for "1.48 s   74.0%".
double PercentIn(absl::string_view cell) {
  absl::string_view word = LastWord(cell);
  double percent = 0;
  double last_digit = 0;
  return absl::ConsumeSuffix(&word, "%") && ParseNumber(word, percent, last_digit) ? percent : 0;
}

}  // namespace

std::optional<Heading> ParseHeading(absl::string_view line) {
  std::optional<size_t> symbol;
  std::optional<size_t> total;
  Heading heading;
  size_t column = 0;
  for (absl::string_view cell : absl::StrSplit(line, '\t')) {
    cell = Trim(cell);
    if (cell == "Symbol Name" || cell == "Symbol Names") symbol = column;
    if (cell == "Weight" || cell == "Running Time" || cell == "Bytes Used" || cell == "Cycles")
      total = column;
    if (cell == "Count") heading.count = column;
    if (cell == "Self Weight" || cell == "Self" || cell == "Self Cycles") heading.self = column;
    if (absl::ConsumePrefix(&cell, "Self (") && absl::ConsumeSuffix(&cell, ")")) {
      heading.self = column;
      heading.self_unit = std::string(cell);
    }
    ++column;
  }
  if (!symbol.has_value() || !(total.has_value() || heading.self.has_value())) return std::nullopt;
  heading.symbol = *symbol;
  heading.total = total.has_value() ? *total : *heading.self;
  return heading;
}

std::optional<Row> ParseRow(absl::string_view line, const Heading& heading) {
  const std::vector<absl::string_view> cells = absl::StrSplit(line, '\t');
  if (heading.symbol >= cells.size() || Trim(cells[heading.symbol]).empty()) return std::nullopt;
  Row row{.indent = IndentOf(cells[heading.symbol]),
          .symbol = std::string(Trim(cells[heading.symbol]))};
  const auto parse = [&](std::optional<size_t> column, Amount& amount) {
    if (!column.has_value()) return true;
    if (*column >= cells.size()) return false;
    const std::optional<Amount> parsed = ParseAmount(
        cells[*column], column == heading.self ? heading.self_unit : absl::string_view());
    amount = parsed.value_or(Amount());
    return parsed.has_value();
  };
  const bool read = parse(heading.total, row.total) && parse(heading.self, row.self) &&
                    parse(heading.count, row.count);
  if (!read) return std::nullopt;
  row.percent = PercentIn(Trim(cells[heading.total]));
  return row;
}

}  // namespace profconv::instruments
