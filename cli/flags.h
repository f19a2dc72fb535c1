// The command line.

#pragma once

#include <optional>
#include <string>

#include "converters/pipeline/convert.h"

namespace profconv::cli {

enum class Command { kConvert, kFormats };

struct Request {
  // Set if parsing was all there is to do: help, the version, or wrong usage.
  std::optional<int> exit_status;

  Command command = Command::kConvert;
  std::string input = "-";
  std::string output = "-";
  ConvertOptions options;
  bool quiet = false;
};

Request ParseCommandLine(int argc, char** argv);

}  // namespace profconv::cli
