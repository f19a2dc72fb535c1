// What editors, terminals, logs, mail and web pages do to a text, for tests to do the same.

#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace profconv::test {

struct Paste {
  absl::string_view name;
  std::string (*apply)(absl::string_view text);
};

// Those that keep every line and its indentation, so that nothing need be lost.
const std::vector<Paste>& HarmlessPastes();

// Every run of blanks becomes one, and those at the start of a line go.
std::string Collapsed(absl::string_view text);
// Collapsed, quoted, and with spaces for line ends.
std::string Flattened(absl::string_view text);
// In percentages.
std::string WithDecimalCommas(absl::string_view text);

}  // namespace profconv::test
