// The flags whose text has to be parsed into the options of a transform.

#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "converters/commands/job.h"

namespace profconv::cli {

// Each field holds the text of the flag with its name.
struct FilterFlags {
  // Every error is a usage error.
  absl::Status ParseInto(TransformOptions& options) const;

  std::vector<std::string> labels;        // "KEY=VALUE"
  std::vector<std::string> focus_labels;  // "KEY=REGEX"
  std::vector<std::string> ignore_labels;
  std::string time;  // "START,END"
  std::vector<std::string> focus;
  std::vector<std::string> ignore;
  std::vector<std::string> hide;
  std::vector<std::string> group_by;  // Keys of labels, or "none".
};

}  // namespace profconv::cli
