// The lines of a LeakSanitizer report, which reader.cc shows. A test runner may put a prefix of its
// own before each line, such as CTest's "12: ".

#pragma once

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace profconv::lsan {

struct Amount {
  int64_t bytes = 0;
  int64_t objects = 0;
};

struct Leak {
  bool direct = false;
  Amount amount;
  bool has_more = false;  // Text follows "allocated from:", as where a paste lost its line ends.
};

struct FrameLine {
  int64_t number = 0;  // From 0 at the leaf.
  uint64_t address = 0;
  absl::string_view function, binary, file;
  int64_t line = 0;
  bool has_place = false;  // The line ends in a file or a binary, so the function's name is whole.
};

bool IsOpening(absl::string_view line);
// Whether a line starts as the heading of a leak does, even if the rest is damaged.
bool StartsLeak(absl::string_view line);
std::optional<Leak> ParseLeak(absl::string_view line);
std::optional<Amount> ParseSummary(absl::string_view line);
std::optional<FrameLine> ParseFrame(absl::string_view line);

// Whether the sanitizer says that it stopped recording leaks. Its summary then omits them too.
bool IsOverflowNotice(absl::string_view line);
// Whether this is one of the report's lines that add no weight, such as "Objects leaked above:".
bool IsRemark(absl::string_view line);

}  // namespace profconv::lsan
