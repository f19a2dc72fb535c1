#pragma once

#include "absl/strings/string_view.h"

namespace profconv {

// What follows the last slash. The path may be another machine's.
inline absl::string_view BaseName(absl::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace profconv
