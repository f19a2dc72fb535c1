// The tables of one profile: its heaviest functions, their callers and callees, and its call tree.

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/common/writing/table.h"
#include "converters/model/profile.h"
#include "converters/report/function_table.h"
#include "converters/report/groups.h"

namespace profconv::tables {

// Puts the weights of the default sample type into words.
class Figures {
 public:
  // Both must outlive this object.
  Figures(const Profile& profile, const FunctionTable& functions);

  // "605 ms of cpu in 96 functions.", and what else a reader must know about the sample type.
  std::vector<std::string> Caption() const;
  // "self", "self%", "total" and "total%", as far as the sample type has them.
  std::vector<std::string> Columns() const;
  std::vector<std::string> Cells(int64_t self, int64_t total) const;
  std::vector<std::string> CellsOfTotal(int64_t total) const;
  Row RowOf(const FunctionWeight& function) const;
  // "605 ms (12.50%)"
  std::string Phrase(int64_t weight) const;

  const Profile& profile() const { return profile_; }
  const FunctionTable& functions() const { return functions_; }

 private:
  std::string Amount(int64_t weight) const;
  std::string Share(int64_t weight) const;
  void AppendCells(int64_t weight, std::vector<std::string>& cells) const;

  const Profile& profile_;
  const FunctionTable& functions_;
  int type_;
  bool is_percent_;    // The amounts are shares already.
  bool is_inclusive_;  // Each value holds its callees, so there is no self weight and no 100%.
};

// The `count` heaviest functions by one weight.
Table RankFunctions(const Figures& figures, int64_t FunctionWeight::*weight, size_t count);

// The `count` heaviest groups, each with its heaviest functions.
Table RankGroups(const Figures& figures, absl::Span<const Group> groups,
                 int64_t FunctionWeight::*weight, size_t count);

// Adds a note on the weight that is in no function. If [not shown] has much, also adds a table of
// its callers.
void AddWeightNotShown(const Figures& figures, Tables& tables);

// The functions whose name has a match for `pattern`, which is the value of `flag`.
absl::StatusOr<FunctionTable> MatchingFunctions(const Figures& figures, absl::string_view flag,
                                                const std::string& pattern);

// A table for each of the `count` heaviest functions whose name has a match for `pattern`, with its
// `count` heaviest callers and callees.
absl::StatusOr<Tables> PeekAtFunctions(const Figures& figures, const std::string& pattern,
                                       size_t count);

// The `count` heaviest nodes of the call tree that have at least `percent_limit` of the whole.
Table DrawCallTree(const Figures& figures, size_t count, double percent_limit);

}  // namespace profconv::tables
