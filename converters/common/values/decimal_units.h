// The values of pprof and OTLP are whole numbers, so decimals go into the unit. pprof prints a unit
// that it does not know right after the number, and "125000e-4" reads as what it is.

#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv {

inline std::string UnitWithDecimals(absl::string_view unit, uint32_t decimals) {
  if (decimals == 0) return std::string(unit);
  return absl::StrCat("e-", decimals, unit == "count" ? "" : absl::StrCat(" ", unit));
}

// Undoes that, and returns the decimals.
inline uint32_t TakeDecimals(absl::string_view& unit) {
  absl::string_view rest = unit;
  if (!absl::ConsumePrefix(&rest, "e-")) return 0;
  const int64_t decimals = ParseCount(TakeWord(rest)).value_or(0);
  if (decimals == 0 || decimals > 18) return 0;
  unit = rest.empty() ? "count" : rest.substr(1);
  return decimals;
}

}  // namespace profconv
