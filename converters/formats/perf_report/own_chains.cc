#include "converters/formats/perf_report/own_chains.h"

#include <algorithm>

namespace profconv::perf_report {

OwnChains FindOwnChains(const Recovery& recovery, const Entry& entry) {
  const Tree& tree = entry.tree;

  OwnChains own{Remainders(tree), EndsInSymbol(recovery.table.names, entry), 0,
                recovery.scale.rounding};
  // Under a root named S, own chains are mixed in only where S is the outermost frame recorded.
  double mixed = entry.self - entry.children;
  for (size_t i = 1; i < tree.size(); ++i)
    mixed += tree[i].parent == 0 && tree[i].name == entry.symbol ? tree[i].value : 0;
  bool among_callees = false;
  for (size_t i = 1; i < tree.size(); ++i) {
    if (tree[i].parent == 0) among_callees = tree[i].name == entry.symbol;
    const bool is_symbol = own.at_symbol[i];
    const bool is_leaf = i + 1 == tree.size() || tree[i + 1].parent != i;
    double& end = own.ends[i];
    if (among_callees)
      end = is_symbol && mixed > 2 * recovery.scale.rounding ? std::min(end, mixed) : 0;
    if (end <= (is_leaf ? 0 : 3 * recovery.weighing.rounding)) end = 0;
    if (among_callees) mixed -= end;
    own.whole += is_symbol ? end : 0;
    own.slack += is_symbol && end > 0 ? recovery.weighing.rounding : 0;
  }
  return own;
}

std::vector<double> WithDescendants(const Tree& tree, std::vector<double> ends) {
  ends[0] = 0;
  for (size_t i = tree.size() - 1; i > 0; --i) ends[tree[i].parent] += ends[i];
  return ends;
}

OwnChainWalker::OwnChainWalker(const Recovery& recovery)
    : recovery_(recovery), entries_(recovery.table.entries) {
  for (const Entry& entry : entries_) threads_.push_back(recovery.ledger.ThreadOf(entry));
  if (recovery.style.first_omitted) FindOmittedRoots();
}

void OwnChainWalker::FindOmittedRoots() {
  absl::flat_hash_map<Key, bool> called;
  for (size_t row = 0; row < entries_.size(); ++row) {
    const Entry& entry = entries_[row];
    bool among_callees = false;
    for (size_t i = 1; i < entry.tree.size(); ++i) {
      if (entry.tree[i].parent == 0) among_callees = entry.tree[i].name == entry.symbol;
      if (among_callees && entry.tree[i].name != entry.symbol)
        called[{threads_[row], entry.tree[i].name}] = true;
    }
  }
  for (size_t row = 0; row < entries_.size(); ++row) {
    const Entry& entry = entries_[row];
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
  const Entry& entry = entries_[row];
  if (!recovery_.style.first_omitted || entry.tree.empty()) return kNoName;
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

bool IsWhole(const Recovery& recovery) {
  double unlisted = recovery.scale.total;
  for (const Entry& entry : recovery.table.entries) {
    // A row of 0.00% is taken to have no weight of its own.
    if (entry.self == 0) continue;
    unlisted -= entry.self + recovery.scale.rounding;
    const OwnChains own = FindOwnChains(recovery, entry);
    const bool bare = entry.tree.empty() && recovery.weighing.unpruned;
    // Counts of samples need not add up to a share of the periods.
    const bool all_counted = recovery.weighing.counted && recovery.weighing.unpruned &&
                             std::none_of(entry.tree.begin(), entry.tree.end(),
                                          [](const Node& node) { return node.folded; });
    if (own.whole + own.slack < entry.self && !bare && !all_counted) return false;
  }
  return unlisted <= (recovery.weighing.unpruned ? recovery.scale.total / 100 : 0);
}

void AddWholeChains(const Recovery& recovery, const OwnChainWalker& walker, size_t row) {
  const Entry& entry = recovery.table.entries[row];
  const OwnChains own = FindOwnChains(recovery, entry);
  if (own.whole == 0)
    return recovery.ledger.Add(recovery.ledger.PushRow(0, entry), walker.threads()[row],
                               recovery.type, entry.self);
  const auto push = [&](StackId caller, NameId name, double /*weight*/) {
    return recovery.ledger.Push(caller, name);
  };
  const std::vector<StackId> stacks =
      walker.Walk(row, WithDescendants(entry.tree, own.ends), 0, push);
  // Periods are more exact than the row. Rounded percentages, and counts, add up to it.
  const bool exact = !recovery.table.percent_values && !recovery.weighing.counted;
  for (size_t i = 1; i < entry.tree.size(); ++i) {
    if (!own.at_symbol[i]) continue;
    recovery.ledger.Add(stacks[i], walker.threads()[row], recovery.type,
                        own.ends[i] * (exact ? 1 : entry.self / own.whole));
  }
}

}  // namespace profconv::perf_report
