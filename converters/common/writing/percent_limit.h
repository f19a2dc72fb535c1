// The option that leaves small calls out. Every writer takes it.

#pragma once

#include "converters/plugin/options.h"

namespace profconv {

inline constexpr const char* kPercentLimit = "percent-limit";

inline FormatOption PercentLimitOption() {
  return {kPercentLimit, "Move calls with a smaller share to [not shown]",
          FormatOption::Side::kWriting, FormatOption::Kind::kPercent};
}

}  // namespace profconv
