// What profconv's own callgrind files say beyond the format, so that they are read back whole.

#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::callgrind {

inline constexpr absl::string_view kOwnCreator = "profconv";

// A made-up function that calls those outermost frames that also have callers elsewhere. Viewers
// take a function's inclusive cost from the calls to it, if there are any.
inline constexpr absl::string_view kRootFunction = "[root]";

// A sample type as the long name of an event: "cpu (nanoseconds)", or "energy (1e-2 Joules)" for
// values with two decimals.
struct LongName {
  std::string ToString() const {
    return absl::StrCat(name, " (", decimals > 0 ? absl::StrCat("1e-", decimals, " ") : "", unit,
                        ")");
  }

  static LongName Parse(absl::string_view text) {
    const size_t open = text.rfind(" (");
    if (open == text.npos || !absl::ConsumeSuffix(&text, ")")) return {text, "count"};
    LongName parsed{text.substr(0, open), text.substr(open + 2)};
    absl::string_view rest = parsed.unit;
    if (!absl::ConsumePrefix(&rest, "1e-")) return parsed;
    const int64_t decimals = ParseCount(TakeWord(rest)).value_or(0);
    if (decimals == 0 || decimals > kMostDecimals) return parsed;
    return {parsed.name, TrimLeft(rest), static_cast<uint32_t>(decimals)};
  }

  static constexpr int64_t kMostDecimals = 18;  // As many as fit in 64 bits.

  absl::string_view name, unit;
  uint32_t decimals = 0;
};

}  // namespace profconv::callgrind
