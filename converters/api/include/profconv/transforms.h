// Changes to a profile: filters, grouping and names. Each field does what the program's flag of the
// same name does. docs/transforms.md gives the order in which they are applied.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace profconv::v1 {

struct LabelFilter {
  std::string key;
  std::string value;  // A regular expression for the whole value.
  bool keep = true;   // Keep only the samples that match, or else drop those.
};

struct TimeBound {
  int64_t nanoseconds = 0;
  bool from_first_sample = false;  // Otherwise the time is on the source's own clock.
};

// Regular expressions are in RE2's syntax. A field that is left as it is does nothing.
struct Transforms {
  std::string type_name;  // A new name for the default sample type.
  std::string type_unit;  // Its unit, if it is a bare count.
  bool demangle = false;
  std::vector<LabelFilter> labels;  // A sample must pass all.
  std::optional<TimeBound> start;
  std::optional<TimeBound> end;  // The first moment that is left out.
  // A frame matches if any of the expressions is found in its name, source file or binary.
  std::vector<std::string> focus;   // Keep only samples with such a frame.
  std::vector<std::string> ignore;  // Drop samples with such a frame.
  std::vector<std::string> hide;    // Drop such frames.
  bool reverse = false;
  // The keys of the labels that become root frames. If this is set, even to no keys, the writers of
  // folded stacks and flame graphs do not add the command as a root frame.
  std::optional<std::vector<std::string>> group_by;
  double rate = 0;  // In samples a second. It turns counts that have no time into CPU time.
  std::map<std::string, std::string> new_labels;  // For every sample, as --label gives them.
  bool short_names = false;                       // Drop template arguments and parameters.
  bool lines = false;                             // Add the source file and line to each name.
};

}  // namespace profconv::v1
