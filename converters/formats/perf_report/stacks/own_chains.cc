#include "converters/formats/perf_report/stacks/own_chains.h"

#include <algorithm>
#include <cmath>

namespace profconv::perf_report {

namespace {

// The chains of a small row are as badly rounded as the row was. Scales them to its estimated Self.
void UnroundChains(const WeightedEntry& entry, OwnChains& own) {
  if (own.whole == 0 || std::abs(own.whole - entry.self) > own.slack) return;
  for (size_t i = 1; i < own.ends.size(); ++i)
    own.ends[i] *= own.at_symbol[i] ? entry.self / own.whole : 1;
  own.whole = entry.self;
}

}  // namespace

OwnChains FindOwnChains(const SolverInput& input, const WeightedEntry& entry) {
  const Tree& tree = entry.tree;

  OwnChains own{Remainders(tree), EndsInSymbol(input.table.names, entry.symbol, tree), 0,
                input.table.tolerance.row};
  // A root that is the row's symbol holds the callees. It also holds the own chains whose outermost
  // frame is the symbol, and `mixed` is their weight.
  double mixed = entry.self - entry.children;
  for (size_t i = 1; i < tree.size(); ++i)
    mixed += tree[i].parent == 0 && tree[i].name == entry.symbol ? tree[i].value : 0;
  bool among_callees = false;
  for (size_t i = 1; i < tree.size(); ++i) {
    if (tree[i].parent == 0) among_callees = tree[i].name == entry.symbol;
    const bool is_symbol = own.at_symbol[i];

    double& end = own.ends[i];
    if (among_callees)
      end = is_symbol && mixed > input.table.tolerance.of_two_rows() ? std::min(end, mixed) : 0;
    if (end <= (IsLeaf(tree, i) ? 0 : input.table.tolerance.of_remainder())) end = 0;
    if (among_callees) mixed -= end;
    own.whole += is_symbol ? end : 0;
    own.slack += is_symbol && end > 0 ? input.table.tolerance.node : 0;
  }
  if (input.table.unrounded > 0 && input.table.branches == BranchValues::kPercentages)
    UnroundChains(entry, own);
  return own;
}

std::vector<double> WithDescendants(const Tree& tree, std::vector<double> ends) {
  ends[0] = 0;
  for (size_t i = tree.size() - 1; i > 0; --i) ends[tree[i].parent] += ends[i];
  return ends;
}

OwnChainWalker::OwnChainWalker(const SolverInput& input)
    : input_(input), entries_(input.table.entries) {
  for (const WeightedEntry& entry : entries_) threads_.push_back(input.sink.ThreadOf(entry));
  if (input.table.style.first_omitted) FindOmittedRoots();
}

void OwnChainWalker::FindOmittedRoots() {
  absl::flat_hash_map<Key, bool> called;
  for (size_t row = 0; row < entries_.size(); ++row) {
    const WeightedEntry& entry = entries_[row];
    bool among_callees = false;
    for (size_t i = 1; i < entry.tree.size(); ++i) {
      if (entry.tree[i].parent == 0) among_callees = entry.tree[i].name == entry.symbol;
      if (among_callees && entry.tree[i].name != entry.symbol)
        called[{threads_[row], entry.tree[i].name}] = true;
    }
  }
  for (size_t row = 0; row < entries_.size(); ++row) {
    const WeightedEntry& entry = entries_[row];
    if (called.contains(Key(threads_[row], entry.symbol))) continue;
    for (const Node& node : entry.tree) {
      const Node& parent = entry.tree[node.parent];
      if (node.parent == 0 || parent.parent != 0 || parent.name != entry.symbol) continue;
      const auto [it, added] = root_above_.try_emplace({threads_[row], node.name}, entry.symbol);
      if (it->second != entry.symbol) it->second = kHidden;
    }
  }
}

NameId OwnChainWalker::OmittedRoot(size_t row) const {
  const WeightedEntry& entry = entries_[row];
  if (!input_.table.style.first_omitted || entry.tree.empty()) return kNoName;
  const uint32_t top = entry.tree[1].name == kHidden ? 1 : 0;
  NameId root = kNoName;
  for (size_t i = top + 1; i < entry.tree.size(); ++i) {
    if (entry.tree[i].parent != top) continue;
    const auto above = root_above_.find(Key(threads_[row], entry.tree[i].name));
    if (above == root_above_.end() || (root != kNoName && above->second != root)) return kNoName;
    root = above->second;
  }
  return root;
}

std::vector<uint32_t> OwnChainWalker::Walk(size_t row, const std::vector<double>& weights,
                                           uint32_t top, Step step) const {
  const Tree& tree = entries_[row].tree;
  const NameId omitted = OmittedRoot(row);
  std::vector<uint32_t> places(tree.size());
  places[0] = omitted != kNoName ? step(top, omitted, weights[0]) : top;
  for (size_t i = 1; i < tree.size(); ++i) {
    if (weights[i] <= 0) continue;
    const bool replaced = i == 1 && omitted != kNoName && tree[i].name == kHidden;
    places[i] = replaced ? places[0] : step(places[tree[i].parent], tree[i].name, weights[i]);
  }
  return places;
}

bool IsWhole(const SolverInput& input) {
  double unlisted = input.table.total;
  for (const WeightedEntry& entry : input.table.entries) {
    // A row of 0.00% is taken to have no weight of its own.
    if (entry.self == 0) continue;
    unlisted -= entry.self + input.table.tolerance.row;
    const OwnChains own = FindOwnChains(input, entry);
    const bool bare = entry.tree.empty() && !input.table.pruned;
    // Counts of samples need not add up to a share of the periods.
    const bool all_counted = input.table.branches == BranchValues::kCounts && !input.table.pruned &&
                             std::none_of(entry.tree.begin(), entry.tree.end(),
                                          [](const Node& node) { return node.folded; });
    if (own.whole + own.slack < entry.self && !bare && !all_counted) return false;
  }
  // An unpruned report may still lack rows of 0.00%, which are not worth the estimates of the
  // solver.
  constexpr double kNegligibleShare = 0.01;
  return unlisted <= (input.table.pruned ? 0 : input.table.total * kNegligibleShare);
}

void AddWholeChains(const SolverInput& input, const OwnChainWalker& walker, size_t row) {
  const WeightedEntry& entry = input.table.entries[row];
  const OwnChains own = FindOwnChains(input, entry);
  if (own.whole == 0)
    return input.sink.Add(input.sink.PushRow(0, entry), walker.threads()[row], input.type,
                          entry.self);
  const auto push = [&](StackId caller, NameId name, double /*weight*/) {
    return input.sink.Push(caller, name);
  };
  const std::vector<StackId> stacks =
      walker.Walk(row, WithDescendants(entry.tree, own.ends), 0, push);
  // Periods are more exact than the row. Percentages and counts are scaled to add up to the row.
  const bool exact = input.table.branches == BranchValues::kPeriods;
  for (size_t i = 1; i < entry.tree.size(); ++i) {
    if (!own.at_symbol[i]) continue;
    input.sink.Add(stacks[i], walker.threads()[row], input.type,
                   own.ends[i] * (exact ? 1 : entry.self / own.whole));
  }
}

}  // namespace profconv::perf_report
