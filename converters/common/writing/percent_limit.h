// The option of the writers that can leave small parts out.

#pragma once

#include "converters/plugin/options.h"

namespace profconv {

inline constexpr const char* kPercentLimit = "percent-limit";

inline FormatOption PercentLimitOption() {
  return {kPercentLimit, "In a graph or a tree, leave out what is smaller",
          FormatOption::Side::kWriting, FormatOption::Kind::kPercent};
}

}  // namespace profconv
