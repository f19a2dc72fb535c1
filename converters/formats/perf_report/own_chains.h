// In a report with Children in caller order: the whole stacks that end in a row's function.

#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "converters/formats/perf_report/stacks.h"

namespace profconv::perf_report {

// What the own chains of a row's tree come to.
struct OwnChains {
  std::vector<double> ends;     // For each node, the weight of the own chains that stop there,
  std::vector<bool> at_symbol;  // and whether that is in the row's function.
  double whole = 0;             // Of those that stop there.
  double slack = 0;
};

OwnChains FindOwnChains(const Recovery& recovery, const Entry& entry);

// For each node, the weight that ends at it or below it.
std::vector<double> WithDescendants(const Tree& tree, std::vector<double> ends);

// Follows own chains from their outermost caller. Where perf leaves that out, it is the row that
// has only it above it.
class OwnChainWalker {
 public:
  using Step = absl::FunctionRef<uint32_t(uint32_t parent, NameId name, double weight)>;

  explicit OwnChainWalker(const Recovery& recovery);

  // The thread group of each row.
  const std::vector<LabelSetId>& threads() const { return threads_; }

  // Maps each node that has weight with `step`, from its parent's result, or from `top`.
  std::vector<uint32_t> Walk(size_t row, const std::vector<double>& weights, uint32_t top,
                             Step step) const;

 private:
  using Key = std::pair<LabelSetId, NameId>;

  void FindOmittedRoots();
  // What to put above a row's own chains, in place of a "[not shown]" there; or no name.
  NameId OmittedRoot(size_t row) const;

  const Recovery& recovery_;
  const std::vector<Entry>& entries_;
  std::vector<LabelSetId> threads_;
  absl::flat_hash_map<Key, NameId> root_above_;
};

// Whether no chain was pruned and no row left out, so that the own chains are the profile.
bool IsWhole(const Recovery& recovery);
void AddWholeChains(const Recovery& recovery, const OwnChainWalker& walker, size_t row);

}  // namespace profconv::perf_report
