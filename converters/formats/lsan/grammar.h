// The lines of a LeakSanitizer report, which reader.h shows.

#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace profconv::lsan {

struct Amount {
  int64_t bytes = 0;
  int64_t objects = 0;
};

struct FrameLine {
  int64_t number = 0;  // From 0 at the leaf.
  uint64_t address = 0;
  absl::string_view function, binary, file;
  int64_t line = 0;
  bool placed = false;  // It ends in a file or a binary, so the function is whole.
};

bool IsOpening(absl::string_view line);
// Whether a line starts as a leak does, even if it does not go on so.
bool StartsLeak(absl::string_view line);
std::optional<Amount> ParseLeak(absl::string_view line);
std::optional<Amount> ParseSummary(absl::string_view line);
std::optional<FrameLine> ParseFrame(absl::string_view line);

}  // namespace profconv::lsan
