#include "converters/model/units.h"

#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "converters/base/escape.h"

namespace profconv {
namespace {

struct UnitStep {
  double size;
  const char* suffix;
};

// Three significant digits, in the first unit of `steps` in which the amount is below 1000.
std::string InSmallestFittingUnit(double amount, absl::Span<const UnitStep> steps) {
  while (steps.size() > 1 && std::abs(amount) / steps[0].size >= 999.5) steps.remove_prefix(1);
  const double scaled = amount / steps[0].size;
  const bool whole = steps[0].size == 1 && scaled == std::round(scaled);
  const int decimals = whole || std::abs(scaled) >= 99.95 ? 0 : std::abs(scaled) >= 9.995 ? 1 : 2;
  return absl::StrFormat("%.*f%s", decimals, scaled, steps[0].suffix);
}

}  // namespace

UnitSize SizeOfUnit(absl::string_view unit) {
  constexpr int64_t kSecond = 1'000'000'000;
  // pprof ignores case and a plural.
  constexpr std::pair<absl::string_view, UnitSize> kUnits[] = {
      {"ns nanosecond", {"ns", 1}},
      {"us μs microsecond", {"ns", 1000}},
      {"ms millisecond", {"ns", 1'000'000}},
      {"s sec second", {"ns", kSecond}},
      {"min minute", {"ns", 60 * kSecond}},
      {"hr hour", {"ns", 3600 * kSecond}},
      {"b byte", {"b", 1}},
      {"kb kbyte kilobyte", {"b", int64_t{1} << 10}},
      {"mb mbyte megabyte", {"b", int64_t{1} << 20}},
      {"gb gbyte gigabyte", {"b", int64_t{1} << 30}},
      {"tb tbyte terabyte", {"b", int64_t{1} << 40}}};
  if (unit.empty() || unit == "count") return {"count"};
  const std::string lower = absl::AsciiStrToLower(unit);
  const absl::string_view word = lower.size() > 2 ? absl::StripSuffix(lower, "s") : lower;
  for (const auto& [spellings, size] : kUnits) {
    for (const absl::string_view spelling : absl::StrSplit(spellings, ' ')) {
      if (spelling == word) return size;
    }
  }
  return {unit};
}

std::string HumanAmount(double amount, absl::string_view unit) {
  constexpr UnitStep kTime[] = {{1, " ns"},  {1e3, " us"},   {1e6, " ms"},
                                {1e9, " s"}, {6e10, " min"}, {3.6e12, " h"}};
  constexpr UnitStep kMemory[] = {
      {1, " B"}, {0x1p10, " KiB"}, {0x1p20, " MiB"}, {0x1p30, " GiB"}, {0x1p40, " TiB"}};
  constexpr UnitStep kLargeCounts[] = {{1e6, " M"}, {1e9, " G"}, {1e12, " T"}, {1e15, " P"}};
  if (unit == kShareUnit) return absl::StrFormat("%.2f%%", amount / 1e4);
  if (amount == 0) return "0";
  const UnitSize size = SizeOfUnit(unit);
  const double finest = amount * static_cast<double>(size.size);
  if (size.is_time()) return InSmallestFittingUnit(finest, kTime);
  if (size.is_memory()) return InSmallestFittingUnit(finest, kMemory);
  if (std::abs(amount) >= 999'999.5) return InSmallestFittingUnit(amount, kLargeCounts);
  if (std::abs(amount) >= 99.95) return absl::StrFormat("%.0f", amount);
  return absl::StrFormat("%.3g", amount);
}

std::string HumanTotal(double amount, absl::string_view unit, absl::string_view type_name) {
  constexpr size_t kMaxWordBytes = 64;
  const UnitSize size = SizeOfUnit(unit);
  std::string text = HumanAmount(amount, unit);
  if (!size.is_count() && !size.is_time() && !size.is_memory() && !size.is_share())
    absl::StrAppend(&text, " ", Printable(unit.substr(0, kMaxWordBytes)));
  return absl::StrCat(text, size.is_count() ? " " : " of ",
                      Printable(type_name.substr(0, kMaxWordBytes)));
}

double InUnits(double stored, uint32_t decimals) { return stored / std::pow(10, decimals); }

}  // namespace profconv
