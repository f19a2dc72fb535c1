#include "converters/text/numbers.h"

#include <charconv>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"

namespace profconv {
namespace {

constexpr int kMaxExponent = 400;

absl::string_view TakeDigits(absl::string_view& text) {
  size_t size = 0;
  while (size < text.size() && IsDigit(text[size])) ++size;
  const absl::string_view digits = text.substr(0, size);
  text.remove_prefix(size);
  return digits;
}

std::optional<int64_t> ParseExponent(absl::string_view text) {
  if (text.empty()) return 0;
  if (!absl::ConsumePrefix(&text, "e+") && !absl::ConsumePrefix(&text, "E+")) {
    if (!absl::ConsumePrefix(&text, "e-") && !absl::ConsumePrefix(&text, "E-")) return std::nullopt;
    const std::optional<int64_t> size = ParseCount(text);
    return size.has_value() && *size <= kMaxExponent ? std::optional(-*size) : std::nullopt;
  }
  const std::optional<int64_t> size = ParseCount(text);
  return size.has_value() && *size <= kMaxExponent ? size : std::nullopt;
}

bool AppendDigit(char digit, int64_t& number) {
  return !__builtin_mul_overflow(number, 10, &number) &&
         !__builtin_add_overflow(number, digit - '0', &number);
}

}  // namespace

std::optional<int64_t> ParseCount(absl::string_view text) {
  if (text.empty()) return std::nullopt;
  int64_t number = 0;
  for (const char c : text) {
    if (!IsDigit(c) || !AppendDigit(c, number)) return std::nullopt;
  }
  return number;
}

std::optional<int64_t> ParseGroupedCount(absl::string_view text) {
  absl::string_view rest = text;
  if (!TakeShape(rest, "*")) return std::nullopt;
  while (TakeShape(rest, ",999")) {
  }
  return rest.empty() ? ParseCount(absl::StrReplaceAll(text, {{",", ""}})) : std::nullopt;
}

std::optional<uint64_t> ParseAddress(absl::string_view text) {
  absl::ConsumePrefix(&text, "0x");
  uint64_t address = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), address, 16);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return address;
}

std::optional<int64_t> Decimal::InBillionths() const {
  int64_t result = 0;
  if (__builtin_mul_overflow(whole, kBillion, &result) ||
      __builtin_add_overflow(result, billionths, &result)) {
    return std::nullopt;
  }
  return result;
}

std::optional<Decimal> ParseDecimal(absl::string_view text) {
  if (const std::optional<int64_t> count = ParseCount(text)) return Decimal{*count};
  const bool negative = absl::ConsumePrefix(&text, "-");
  const absl::string_view before = TakeDigits(text);
  absl::string_view after;
  if (!text.empty() && (text[0] == '.' || text[0] == ',')) {
    const bool comma = text[0] == ',';
    text.remove_prefix(1);
    after = TakeDigits(text);
    if (after.empty() || (comma && after.size() == 3 && before != "0")) return std::nullopt;
  }
  const std::optional<int64_t> exponent = ParseExponent(text);
  if (before.empty() || !exponent.has_value()) return std::nullopt;

  const auto split = static_cast<int64_t>(before.size());
  const auto count = split + static_cast<int64_t>(after.size());
  const auto digit = [&](int64_t i) {
    return i < 0 || i >= count ? '0' : i < split ? before[i] : after[i - split];
  };
  const int64_t point = split + *exponent;
  Decimal number;
  for (int64_t i = 0; i < point; ++i) {
    if (!AppendDigit(digit(i), number.whole)) return std::nullopt;
  }
  for (int64_t i = point; i < point + 9; ++i)
    number.billionths = number.billionths * 10 + digit(i) - '0';
  for (int64_t i = point + 9; i < count; ++i) number.rounded |= digit(i) != '0';
  if (digit(point + 9) >= '5') ++number.billionths;
  if (negative) number = {-number.whole, -number.billionths, number.rounded};
  return number;
}

std::optional<double> ParsePercent(absl::string_view text) {
  if (!absl::ConsumeSuffix(&text, "%")) return std::nullopt;
  const std::optional<Decimal> number = ParseDecimal(text);
  if (!number.has_value() || text[0] == '-') return std::nullopt;
  return number->ToDouble();
}

}  // namespace profconv
