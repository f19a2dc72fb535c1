// With Children in callee order, the tree of a row S has a path for every sample that passes
// through S: from the innermost S out to the root. The self time of S on that path is the path's
// weight, less the longer stacks that start with the path and have no further S.
//
// For whole trees that is exact. In pruned trees, the weight that remains is partly self time and
// partly callees that are not shown. The Self column says how much is self time.

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "converters/formats/perf_report/stacks/cut_chains.h"
#include "converters/formats/perf_report/stacks/stacks.h"

namespace profconv::perf_report {
namespace {

// What subtracting many doubles can leave of a path that has no weight, as a share of the total.
constexpr double kSubtractionNoise = 1e-12;

struct Path {
  LabelSetId thread;
  StackId stack;
  uint32_t depth;
  uint32_t entry;
  double weight;
  const Tree* tree;  // Where the frames of `stack` are: from node `end` to the root.
  size_t end;
};

using PathKey = std::pair<LabelSetId, StackId>;

// With a precise event, a sample's chain starts where the interrupt came, which may be another
// function than the sample's own. perf counts the sample under both.
bool IsSkid(const WeightedTable& table, const WeightedEntry& entry, const Node& root) {
  return !table.names.Same(entry.symbol, root.name) && root.name != kHidden &&
         !table.names.IsInlined(root.name) && table.names[entry.symbol].address == 0 &&
         root.value <= entry.self + table.tolerance.of_difference();
}

std::vector<Path> CollectPaths(const SolverInput& input) {
  std::vector<Path> paths;
  absl::flat_hash_map<PathKey, size_t> index;
  const CutChains cuts(input);
  for (uint32_t row = 0; row < input.table.entries.size(); ++row) {
    const WeightedEntry& entry = input.table.entries[row];
    const LabelSetId thread = input.sink.ThreadOf(entry);
    const std::vector<double> remainders = Remainders(entry.tree);
    for (size_t end = 1; end < entry.tree.size(); ++end) {
      if (remainders[end] <= (IsLeaf(entry.tree, end) ? 0 : input.table.tolerance.of_remainder()))
        continue;
      Path path{thread, 0, 0, row, remainders[end], &entry.tree, end};
      if (cuts.MayLackCallers(entry.tree, end)) path.stack = input.sink.PushHidden(0);
      size_t root = end;
      for (size_t i = end; i != 0; i = entry.tree[i].parent, ++path.depth) {
        path.stack = input.sink.Push(path.stack, entry.tree[i].name);
        root = i;
      }
      if (IsSkid(input.table, entry, entry.tree[root])) {
        path.stack = input.sink.PushRow(input.sink.PushHidden(path.stack), entry);
        path.depth += 2;
      }
      const auto [it, added] = index.try_emplace(PathKey(thread, path.stack), paths.size());
      if (added) {
        paths.push_back(path);
      } else if (Path& same = paths[it->second];
                 input.table.entries[same.entry].symbol == entry.symbol) {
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

// Subtracts from each path the weight of the longer paths that start with it.
void SubtractLonger(std::vector<Path>& paths, const StackSink& sink) {
  std::stable_sort(paths.begin(), paths.end(),
                   [](const Path& a, const Path& b) { return a.depth > b.depth; });
  absl::flat_hash_map<PathKey, Path*> index;
  for (Path& path : paths) index[{path.thread, path.stack}] = &path;
  absl::flat_hash_map<LocationId, const Path*> last_seen_in;
  for (const Path& path : paths) {
    if (path.weight <= 0) continue;
    for (StackId stack = path.stack; stack != 0; stack = sink.parent(stack)) {
      const bool innermost = std::exchange(last_seen_in[sink.leaf(stack)], &path) != &path;
      const auto shorter =
          innermost && stack != path.stack ? index.find(PathKey(path.thread, stack)) : index.end();
      // A sample is in a row once.
      if (shorter != index.end() && shorter->second->entry != path.entry)
        shorter->second->weight -= path.weight;
    }
  }
}

// How much more weight each function can have before it exceeds its Children. Pruned paths of
// different rows may hold the same samples, which only this limit reveals.
class ChildrenLeft {
 public:
  explicit ChildrenLeft(const SolverInput& input) {
    for (const WeightedEntry& entry : input.table.entries)
      left_[{input.sink.ThreadOf(entry), entry.symbol}].weight += entry.children;
  }

  double Along(const Path& path) {
    double least = std::numeric_limits<double>::infinity();
    ForEachFunction(path, [&](double& left) { least = std::min(least, left); });
    return least;
  }

  void Take(const Path& path, double weight) {
    ForEachFunction(path, [&](double& left) { left -= weight; });
  }

 private:
  struct Left {
    double weight = 0;
    int64_t visit = 0;  // So that a recursive function counts once.
  };

  void ForEachFunction(const Path& path, absl::FunctionRef<void(double&)> use) {
    ++visits_;
    for (size_t i = path.end; i != 0; i = (*path.tree)[i].parent) {
      const auto found = left_.find(std::pair(path.thread, (*path.tree)[i].name));
      if (found != left_.end() && std::exchange(found->second.visit, visits_) != visits_)
        use(found->second.weight);
    }
  }

  absl::flat_hash_map<std::pair<LabelSetId, NameId>, Left> left_;
  int64_t visits_ = 0;
};

}  // namespace

bool AddCalleeFirstStacks(const SolverInput& input) {
  const std::vector<WeightedEntry>& entries = input.table.entries;
  StackSink& sink = input.sink;
  const double noise = input.table.tolerance.of_remainder_and_row();
  std::vector<Path> paths = CollectPaths(input);
  SubtractLonger(paths, sink);
  std::erase_if(paths, [&](const Path& path) {
    return path.weight <= input.table.total * kSubtractionNoise;
  });

  std::vector<double> claimed(entries.size());
  for (const Path& path : paths) claimed[path.entry] += path.weight;
  // Callees that are not shown can have only the weight that the Self column leaves.
  double unlisted = input.table.total;
  bool estimated = input.table.style.fractal;
  for (size_t row = 0; row < entries.size(); ++row) {
    const WeightedEntry& entry = entries[row];
    unlisted -= entry.self;
    estimated |= entry.self > 0 && claimed[row] > entry.self + noise;
    if (entry.self - claimed[row] <= (claimed[row] > 0 ? noise : 0)) continue;
    sink.Add(sink.PushRow(sink.PushHidden(0), entry), sink.ThreadOf(entry), input.type,
             entry.self - claimed[row]);
  }
  const auto own_of = [&](const Path& path) {
    return path.weight * std::min(1.0, entries[path.entry].self / claimed[path.entry]);
  };
  std::optional<ChildrenLeft> left;
  if (unlisted > noise) {
    left.emplace(input);
    for (const Path& path : paths) left->Take(path, own_of(path));
  }
  for (const Path& path : paths) {
    sink.Add(path.stack, path.thread, input.type, own_of(path));
    double hidden = std::min(path.weight - own_of(path), unlisted);
    if (hidden <= noise || !left.has_value()) continue;
    if (const double room = left->Along(path); room + noise < hidden) hidden = room;
    if (hidden <= noise) continue;
    sink.Add(sink.PushHidden(path.stack), path.thread, input.type, hidden);
    left->Take(path, hidden);
    unlisted -= hidden;
  }
  return estimated;
}

}  // namespace profconv::perf_report
