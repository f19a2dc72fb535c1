// The option of the writers whose output has a heading.

#pragma once

#include "converters/plugin/options.h"

namespace profconv {

inline constexpr const char* kTitle = "title";

inline FormatOption TitleOption() {
  return {kTitle,
          "Head a flame graph or a table with this",
          FormatOption::Side::kWriting,
          FormatOption::Kind::kText,
          {"TEXT"}};
}

}  // namespace profconv
