// Finds the functions of a merge that are one function in different builds or runs: their lines
// have shifted, their folder has moved, or their name has a part that changes (see StableName()).

#pragma once
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "converters/model/profile.h"

namespace profconv {

// Functions are candidates if their stable names, symbols and files' names are equal. Two that one
// input has side by side are never one. The result does not depend on the order of the inputs.
class FunctionMatcher {
 public:
  // `functions` are the rows of `merged` that one input uses. A row may be listed twice, and 0 is
  // passed over.
  void AddInput(const Profile& merged, absl::Span<const FunctionId> functions);

  // Gives the frames of each set of matches one function. Returns whether there were any, in which
  // case the profile may have equal rows.
  bool Apply(Profile& merged) const;

 private:
  struct Seen {
    uint32_t group = 0;  // Of candidates.
    uint32_t inputs = 0;
    uint32_t last_input = 0;
  };

  struct Group {
    uint32_t last_input = 0;
    FunctionId first_in_last_input = 0;
  };

  uint32_t inputs_ = 0;
  std::vector<Seen> seen_{1};  // For each function.
  std::vector<Group> groups_;
  absl::flat_hash_map<std::string, uint32_t> group_ids_;
  // Each set of two or more candidates that an input has had side by side.
  std::set<std::vector<FunctionId>> side_by_side_;
};

}  // namespace profconv
