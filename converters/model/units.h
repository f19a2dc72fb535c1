// The units of sample types, and amounts as people read them.

#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace profconv {

inline constexpr absl::string_view kShareUnit = "ppm";

// A unit as a multiple of the finest unit of its kind. An unknown unit is a kind of its own.
struct UnitSize {
  bool is_time() const { return kind == "ns"; }
  bool is_memory() const { return kind == "b"; }
  bool is_count() const { return kind == "count"; }
  // Parts per million of the whole, where a source has nothing but percentages.
  bool is_share() const { return kind == kShareUnit; }

  absl::string_view kind;  // May point into the text that SizeOfUnit() was given.
  int64_t size = 1;
};

// Knows pprof's spellings of time and memory. An empty unit is a count.
UnitSize SizeOfUnit(absl::string_view unit);

// `amount` units, rounded for reading: "605 ms", "1.20 GiB", "4711", "5.58 G". The unit ppm gives
// "12.50%". Any other unit is left out, for the caller to name once.
std::string HumanAmount(double amount, absl::string_view unit);

// The same with the name of a sample type: "605 ms of cpu", "5.58 G cycles". Safe to print.
std::string HumanTotal(double amount, absl::string_view unit, absl::string_view type_name);

// The number of units that a stored value of a type with `decimals` stands for.
double InUnits(double stored, uint32_t decimals);

}  // namespace profconv
