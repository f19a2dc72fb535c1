// The weight of each function of a profile: what tables and diffs are made from.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "converters/model/name_tree.h"
#include "converters/model/profile.h"

namespace profconv {

// For each node of a call tree, whether none of its callers has the same key. Adding up the totals
// of only these nodes counts a sample once for each key, however often recursion repeats the key.
// Node 0 is the root, and a parent comes before its children. `key_of` gives each node but the root
// a key below `key_count`.
std::vector<bool> FindOutermost(absl::Span<const uint32_t> parents, size_t key_count,
                                absl::FunctionRef<uint32_t(uint32_t node)> key_of);

// The call tree by function name, with the weights of one sample type.
class WeightedNameTree {
 public:
  WeightedNameTree(const Profile& profile, int type);

  const NameTree& tree() const { return tree_; }
  int64_t self(uint32_t node) const { return self_[node]; }
  int64_t total(uint32_t node) const { return total_[node]; }

  // For each key, the weight of the samples that have it in their stack. See FindOutermost().
  std::vector<int64_t> TotalsByKey(size_t key_count,
                                   absl::FunctionRef<uint32_t(uint32_t node)> key_of) const;

 private:
  NameTree tree_;
  std::vector<int64_t> self_;
  std::vector<int64_t> total_;
};

struct FunctionWeight {
  std::string name;
  int64_t self = 0;
  int64_t total = 0;  // With its callees. A sample counts once, however deep the recursion.
};

// The weights of a sample type for each name that a frame has, in the order of the names.
std::vector<FunctionWeight> WeighFunctions(const Profile& profile, int type);

// A perf report with Children gives each event two sample types: the call tree, and the Self column
// under the name `self` or `self:EVENT`. The column is exact where the tree has been pruned.
bool IsSelfColumn(absl::string_view type_name);
// The index of the Self column that belongs to `type`, or -1.
int FindSelfColumn(const Profile& profile, int type);

// The functions of the default sample type, as a table shows them.
struct FunctionTable {
  static FunctionTable Of(const Profile& profile);

  // At most `count` functions, by the magnitude of `weight`, then of the other weight, then by
  // name.
  std::vector<FunctionWeight> Heaviest(int64_t FunctionWeight::*weight, size_t count) const;

  // Those that have a weight, in the order of their names. [not shown] is not among them.
  std::vector<FunctionWeight> functions;
  FunctionWeight not_shown;
  int64_t without_frames = 0;  // The weight of samples that have an empty stack.
  // What 100% is. Where weights cancel out, as in a difference, the sum of their magnitudes.
  int64_t whole = 0;
  bool has_self_column = false;  // Self weights come from a report's Self column.
};

}  // namespace profconv
