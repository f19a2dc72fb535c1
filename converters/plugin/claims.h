// The figures that a source states about itself. A reader hands them over, and the engine compares
// the finished profile with them. A difference that neither rounding nor [not shown] explains
// becomes the warning sum-mismatch.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace profconv {

struct Claim {
  enum class Of {
    kTotal,      // The sum of all samples, [not shown] included.
    kSelf,       // The samples whose innermost frame is `function`.
    kInclusive,  // The samples that have `function` anywhere in their stack.
    // Not checked. It is the total that a table is to show for a function whose stacks are pruned
    // or estimated. If the function is given by name, the table shows no less than its stacks do.
    kShownTotal,
  };

  Of of = Of::kTotal;
  std::string function;  // Frames are matched by name, so a reader adds up the rows of one name.
  std::string type;      // The name of a sample type.
  double value = 0;      // As the profile stores that type's values.
  double tolerance = 0;  // What the source's rounding allows, in the same unit.
  std::string source;    // For the message: "the summary", "the Children column".
  int64_t line = 0;
  uint32_t frame = 0;  // Of kShownTotal: a location of the function, in place of its name.
};

using Claims = std::vector<Claim>;

}  // namespace profconv
