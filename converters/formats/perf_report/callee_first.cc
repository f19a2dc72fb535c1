// With Children in callee order, the tree of a row S has, for every sample that passes through S,
// the piece of its stack from the innermost S out to the root. So the weight of a path that ends in
// S, less the longer stacks that begin with it and have no further S, is S's own there.
//
// If the trees are whole, that is exact. If not, what is left of a path is partly its own and
// partly that of callees which are not shown. The Self column says how much of it is its own.

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/perf_report/cut_chains.h"
#include "converters/formats/perf_report/stacks.h"

namespace profconv::perf_report {
namespace {

struct Path {
  LabelSetId thread;
  StackId stack;
  uint32_t depth;
  uint32_t entry;
  double weight;
};

using PathKey = std::pair<LabelSetId, StackId>;

std::vector<Path> CollectPaths(const Recovery& recovery) {
  std::vector<Path> paths;
  absl::flat_hash_map<PathKey, size_t> index;
  const CutChains cuts(recovery);
  for (uint32_t row = 0; row < recovery.table.entries.size(); ++row) {
    const Entry& entry = recovery.table.entries[row];
    const LabelSetId thread = recovery.ledger.ThreadOf(entry);
    const std::vector<double> remainders = Remainders(entry.tree);
    for (size_t end = 1; end < entry.tree.size(); ++end) {
      const bool is_inner = end + 1 < entry.tree.size() && entry.tree[end + 1].parent == end;
      if (remainders[end] <= (is_inner ? 3 * recovery.weighing.rounding : 0)) continue;
      Path path{thread, 0, 0, row, remainders[end]};
      if (cuts.MayLackCallers(entry.tree, end)) path.stack = recovery.ledger.PushHidden(0);
      for (size_t i = end; i != 0; i = entry.tree[i].parent, ++path.depth)
        path.stack = recovery.ledger.Push(path.stack, entry.tree[i].name);
      const auto [it, added] = index.try_emplace(PathKey(thread, path.stack), paths.size());
      if (added) {
        paths.push_back(path);
      } else if (Path& same = paths[it->second];
                 recovery.table.entries[same.entry].symbol == entry.symbol) {
        same.weight += path.weight;
      } else if (entry.self > 0) {
        // Two rows have the same samples: a function and the code inlined into it, or an unresolved
        // leaf's offset and its address. The one with Self has them.
        same.entry = row;
      }
    }
  }
  return paths;
}

// Takes from each path the weight of the longer ones inside it.
void SubtractLonger(std::vector<Path>& paths, const Ledger& ledger) {
  std::stable_sort(paths.begin(), paths.end(),
                   [](const Path& a, const Path& b) { return a.depth > b.depth; });
  absl::flat_hash_map<PathKey, Path*> index;
  for (Path& path : paths) index[{path.thread, path.stack}] = &path;
  absl::flat_hash_map<LocationId, const Path*> last_seen_in;
  for (const Path& path : paths) {
    if (path.weight <= 0) continue;
    for (StackId stack = path.stack; stack != 0; stack = ledger.parent(stack)) {
      const bool innermost = std::exchange(last_seen_in[ledger.leaf(stack)], &path) != &path;
      const auto shorter =
          innermost && stack != path.stack ? index.find(PathKey(path.thread, stack)) : index.end();
      // A sample is in a row once.
      if (shorter != index.end() && shorter->second->entry != path.entry)
        shorter->second->weight -= path.weight;
    }
  }
}

}  // namespace

bool AddCalleeFirstStacks(const Recovery& recovery) {
  const std::vector<Entry>& entries = recovery.table.entries;
  Ledger& ledger = recovery.ledger;
  const double noise = 3 * std::max(recovery.weighing.rounding, recovery.scale.rounding);
  std::vector<Path> paths = CollectPaths(recovery);
  SubtractLonger(paths, ledger);
  std::erase_if(paths,
                [&](const Path& path) { return path.weight <= recovery.scale.total * 1e-12; });

  std::vector<double> claimed(entries.size());
  for (const Path& path : paths) claimed[path.entry] += path.weight;
  // Callees that are not shown can only have what the rows that were pasted do not.
  double unlisted = recovery.scale.total;
  bool estimated = recovery.style.fractal;
  for (size_t row = 0; row < entries.size(); ++row) {
    const Entry& entry = entries[row];
    unlisted -= entry.self;
    estimated |= entry.self > 0 && claimed[row] > entry.self + noise;
    if (entry.self - claimed[row] <= (claimed[row] > 0 ? noise : 0)) continue;
    ledger.Add(ledger.PushRow(ledger.PushHidden(0), entry), ledger.ThreadOf(entry), recovery.type,
               entry.self - claimed[row]);
  }
  for (const Path& path : paths) {
    const double own = path.weight * std::min(1.0, entries[path.entry].self / claimed[path.entry]);
    const double hidden = std::min(path.weight - own, unlisted);
    ledger.Add(path.stack, path.thread, recovery.type, own);
    if (hidden <= noise) continue;
    ledger.Add(ledger.PushHidden(path.stack), path.thread, recovery.type, hidden);
    unlisted -= hidden;
  }
  return estimated;
}

}  // namespace profconv::perf_report
