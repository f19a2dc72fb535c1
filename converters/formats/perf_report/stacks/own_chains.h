// For a report with Children in caller order. A row's "own chains" are the whole stacks of the
// samples that end in the row's function.

#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "converters/formats/perf_report/stacks/stacks.h"

namespace profconv::perf_report {

struct OwnChains {
  std::vector<double> ends;     // For each node, the weight of the own chains that stop there.
  std::vector<bool> at_symbol;  // For each node, whether it is in the row's function.
  double whole = 0;             // The weight of the chains that reach the function.
  double slack = 0;             // The rounding in `whole`.
};

OwnChains FindOwnChains(const SolverInput& input, const WeightedEntry& entry);

// For each node, the weight that ends at it or below it.
std::vector<double> WithDescendants(const Tree& tree, std::vector<double> ends);

// Follows own chains from their outermost caller. perf may omit that caller. The walker then uses
// the row that nothing calls and that directly calls the chain's first frame.
class OwnChainWalker {
 public:
  using Step = absl::FunctionRef<uint32_t(uint32_t parent, NameId name, double weight)>;

  explicit OwnChainWalker(const SolverInput& input);

  // The thread group of each row.
  const std::vector<LabelSetId>& threads() const { return threads_; }

  // Calls `step` for each node that has weight, with the result for the node's parent, or with
  // `top` for a root. Returns the results.
  std::vector<uint32_t> Walk(size_t row, const std::vector<double>& weights, uint32_t top,
                             Step step) const;

 private:
  using Key = std::pair<LabelSetId, NameId>;

  void FindOmittedRoots();
  // The caller that perf omitted from a row's own chains, or kNoName if that is not known.
  NameId OmittedRoot(size_t row) const;

  const SolverInput& input_;
  const std::vector<WeightedEntry>& entries_;
  std::vector<LabelSetId> threads_;
  absl::flat_hash_map<Key, NameId> root_above_;
};

// Whether no chain was pruned and no row left out, so that the own chains are the profile.
bool IsWhole(const SolverInput& input);
void AddWholeChains(const SolverInput& input, const OwnChainWalker& walker, size_t row);

}  // namespace profconv::perf_report
