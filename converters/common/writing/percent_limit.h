// The option of the writers that can leave small parts out.

#pragma once

#include "converters/plugin/options.h"

namespace profconv {

inline constexpr const char* kPercentLimit = "percent-limit";

inline FormatOption PercentLimitOption() {
  return {kPercentLimit, "In a flame graph or a perf report, leave out what is below this share",
          FormatOption::Side::kWriting, FormatOption::Kind::kPercent};
}

}  // namespace profconv
