// The command line.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/filter_flags.h"
#include "converters/commands/batch.h"
#include "converters/commands/diff.h"
#include "converters/commands/job.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}  // namespace CLI

namespace profconv::cli {

enum class Command { kConvert, kTop, kDiff, kInfo, kCollapse, kFormats };

struct Request {
  // Set if parsing was all there is to do: help, the version, or wrong usage.
  std::optional<int> exit_status;

  Command command = Command::kConvert;
  InputList inputs;
  std::string output = "-";
  ConvertOptions options;
  FilterFlags filters;
  symbols::Offers offers;
  BatchOptions batch;  // The inputs are converted one by one if this has a folder.
  bool quiet = false;
  bool verbose = false;

  // profconv diff
  std::string before;
  std::string after;
  DiffOptions diff;

  // profconv info
  bool json = false;
  int top = 10;

  CollapseOptions collapse;
};

// The main command, then each subcommand under a name such as "profconv formats". Parsing with any
// of them fills `request`, which must outlive it.
std::vector<std::unique_ptr<CLI::App>> DescribeCommands(Request& request);

Request ParseCommandLine(int argc, char** argv);

}  // namespace profconv::cli
