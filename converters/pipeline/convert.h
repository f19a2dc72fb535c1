// One whole conversion: read, transform, write.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "converters/pipeline/read.h"

namespace profconv {

struct ConvertOptions {
  ReadOptions read;  // Its detail is set from what the writer needs.
  std::string to;    // Empty to go by the output's name.
  std::optional<Compression> compression;
  std::string sample_type;  // The one to keep, or empty for all.
  double percent_limit = 0;
  bool strict = false;  // Fail where lines were skipped or structure was guessed.
};

struct Total {
  std::string type;
  std::string unit;
  std::string value;
};

struct Conversion {
  std::string from;
  std::string to;
  std::vector<Total> totals;  // The default type's is the last.
  Diagnostics diagnostics;
};

// "-" is a standard stream. An error names the file that it concerns, and leaves no output.
absl::StatusOr<Conversion> Convert(const std::string& input, const std::string& output,
                                   const ConvertOptions& options);

// What to call an input or an output in a message.
std::string InputName(const std::string& path);
std::string OutputName(const std::string& path);

}  // namespace profconv
