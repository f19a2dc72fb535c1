// Numbers as profilers print them. Each parser takes the whole of its text or gives nothing, also
// where the number does not fit.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace profconv {

// Digits, with no sign.
std::optional<int64_t> ParseCount(absl::string_view text);

// The same, where commas may separate thousands.
std::optional<int64_t> ParseGroupedCount(absl::string_view text);

// Hexadecimal digits, with or without 0x.
std::optional<uint64_t> ParseAddress(absl::string_view text);

inline constexpr int64_t kBillion = 1'000'000'000;

// A number with a fraction, held exactly. Both parts have the number's sign.
struct Decimal {
  int64_t whole = 0;
  int64_t billionths = 0;
  bool rounded = false;  // There were further digits.

  double ToDouble() const {
    return static_cast<double>(whole) + static_cast<double>(billionths) / kBillion;
  }
  // Times 10^9: seconds as nanoseconds. Nothing if that does not fit.
  std::optional<int64_t> InBillionths() const;
};

// "12", "-3.75", "1.5e+06". The point may be a comma, as in many locales; a comma before exactly
// three digits is refused, since it may as well separate thousands.
std::optional<Decimal> ParseDecimal(absl::string_view text);

// "23.45%" or "23,45%", as 23.45.
std::optional<double> ParsePercent(absl::string_view text);

}  // namespace profconv
