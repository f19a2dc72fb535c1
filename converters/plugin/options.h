// Options that belong to a format. The program makes its flags from these.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace profconv {

// Formats may share an option by listing equal ones.
struct FormatOption {
  enum class Side { kReading, kWriting };
  enum class Kind { kSwitch, kChoice, kCount, kPercent, kText };

  // A usage error if the option does not take this value.
  absl::Status Check(absl::string_view value) const;
  // What stands for the value in the help: "graph|fractal", "PERCENT", "DIR".
  std::string Placeholder() const;

  std::string name;  // The flag, without its dashes.
  std::string help;
  Side side = Side::kReading;
  Kind kind = Kind::kText;
  std::vector<std::string> choices;  // Of kChoice. For kText, one word that stands for the value.
};

// The options that the user gave, by name. The values have passed FormatOption::Check().
struct OptionValues {
  // For an option that was not given: false, the empty text, and 0.
  bool IsOn(absl::string_view name) const { return Text(name) == "true"; }
  absl::string_view Text(absl::string_view name) const;
  double Percent(absl::string_view name) const;
  int64_t Count(absl::string_view name, int64_t otherwise) const;

  std::map<std::string, std::string> given;
};

}  // namespace profconv
