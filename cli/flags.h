// The command line.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "converters/pipeline/convert.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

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

// The main command, then each subcommand under a name such as "profconv formats". Parsing with one
// fills `request`, which must outlive it.
std::vector<std::unique_ptr<CLI::App>> DescribeCommands(Request& request);

Request ParseCommandLine(int argc, char** argv);

}  // namespace profconv::cli
