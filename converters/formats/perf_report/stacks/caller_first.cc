// With Children in caller order, the tree of a row S holds two things:
//
//   own chains     the whole stack of each sample that ends in S. They add up to Self, and no other
//                  row has them as its own.
//   callees        for each other sample through S, the piece from the outermost S to the leaf.
//
// If no chain was pruned and no row left out, the own chains are the profile. Otherwise they are
// placed in a call tree first. Then the callees of each row, callers first, add what the tree
// lacks. No function gets more than its row's Children, so no sample counts twice.

#include <algorithm>
#include <numeric>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/perf_report/stacks/call_tree.h"
#include "converters/formats/perf_report/stacks/cut_chains.h"
#include "converters/formats/perf_report/stacks/graft.h"
#include "converters/formats/perf_report/stacks/own_chains.h"
#include "converters/formats/perf_report/stacks/stacks.h"
#include "converters/report/call_tree.h"

namespace profconv::perf_report {
namespace {

class Assembler {
 public:
  Assembler(const SolverInput& input, const OwnChainWalker& walker)
      : input_(input),
        walker_(walker),
        threads_(walker.threads()),
        entries_(input.table.entries),
        names_(input.table.names),
        sink_(input.sink),
        noise_(input.table.tolerance.of_difference()) {}

  bool Run() {
    ReadRows();
    FindDepths();
    for (size_t row = 0; row < entries_.size(); ++row) PlaceOwnChains(row);
    bool estimated = false;
    for (const size_t row : CallersFirst()) estimated |= PlaceCallees(row);
    return tree_.AddStacks(noise_, input_.table.total * kPrunedShare, input_.type, sink_) ||
           estimated;
  }

 private:
  using Key = std::pair<LabelSetId, NameId>;

  // An unresolved leaf has two rows for the same samples: one for its offset in the file, with
  // Self, and one for the address that the trees show.
  void ReadRows() {
    absl::flat_hash_map<std::tuple<LabelSetId, uint64_t, absl::string_view>, NameId> addresses;
    const auto page_key = [&](size_t row) {
      return std::tuple(threads_[row], names_[entries_[row].symbol].address & kPageMask,
                        absl::string_view(entries_[row].keys->binary));
    };
    for (size_t row = 0; row < entries_.size(); ++row) {
      if (names_[entries_[row].symbol].address != 0 && entries_[row].self == 0)
        addresses.emplace(page_key(row), entries_[row].symbol);
    }
    unlisted_ = free_ = input_.table.total;
    for (size_t row = 0; row < entries_.size(); ++row) {
      const WeightedEntry& entry = entries_[row];
      const auto twin = names_[entry.symbol].address != 0 && entry.self > 0
                            ? addresses.find(page_key(row))
                            : addresses.end();
      symbols_.push_back(twin != addresses.end() ? twin->second : entry.symbol);
      CallTree::Function& function = tree_.FunctionOf(threads_[row], symbols_[row]);
      if (function.row == nullptr) function.row = &entry;
      function.shows_own_chains =
          !entry.tree.empty() ||
          (!input_.table.folds_rows && entry.self < input_.table.total * kPrunedShare);
      function.self += entry.self;
      if (twin == addresses.end()) function.children += entry.children;
      groups_[threads_[row]].listed += entry.self;
      unlisted_ -= entry.self;
    }
  }

  // The greatest depth at which a tree shows a function. Callers come out shallower than callees.
  void FindDepths() {
    for (size_t row = 0; row < entries_.size(); ++row) {
      const Tree& tree = entries_[row].tree;
      std::vector<uint32_t> depth(tree.size());
      bool among_callees = false;
      for (size_t i = 1; i < tree.size(); ++i) {
        if (tree[i].parent == 0) among_callees = tree[i].name == entries_[row].symbol;
        depth[i] = depth[tree[i].parent] + 1;
        if (depth[i] == 1 || (among_callees && tree[i].name == entries_[row].symbol)) continue;
        uint32_t& deepest = depths_[{threads_[row], tree[i].name}];
        deepest = std::max(deepest, depth[i]);
      }
    }
  }

  void PlaceOwnChains(size_t row) {
    const WeightedEntry& entry = entries_[row];
    if (entry.tree.empty() || entry.self == 0) return;
    const OwnChains own = FindOwnChains(input_, entry);
    const std::vector<double> weights = WithDescendants(entry.tree, own.ends);
    const uint32_t top = tree_.Top(threads_[row]);
    const std::vector<uint32_t> nodes =
        walker_.Walk(row, weights, top, [&](uint32_t parent, NameId name, double weight) {
          // perf's "[...]" is weight below its parent, which other rows may yet explain.
          if (name == kHidden && parent != top) return parent;
          const uint32_t node = tree_.Child(parent, name);
          tree_.Raise(node, weight);
          return node;
        });
    Reserve(top, weights[0]);
    CallTree::Function& function = tree_.FunctionOf(threads_[row], symbols_[row]);
    for (size_t i = 1; i < entry.tree.size(); ++i) {
      if (own.ends[i] == 0) continue;
      if (!own.at_symbol[i]) {
        tree_.AddPending(nodes[i], function, entry, own.ends[i]);
        groups_[threads_[row]].pruned += own.ends[i];
        continue;
      }
      tree_[nodes[i]].self += own.ends[i];
      function.placed_self += own.ends[i];
      if (tree_[nodes[i]].owner != &function) function.placed += own.ends[i];
    }
  }

  uint32_t DepthOf(size_t row) const {
    const auto it = depths_.find(Key(threads_[row], symbols_[row]));
    return it != depths_.end() ? it->second : 0;
  }

  bool StartsChains(size_t row) {
    return tree_.FindChild(tree_.Top(threads_[row]), symbols_[row]) != 0;
  }

  // Unplaced weight goes first to the rows most likely to be roots, which get the lowest number.
  int Precedence(size_t row) {
    const WeightedEntry& entry = entries_[row];
    const uint32_t top = tree_.Top(threads_[row]);
    const auto starts_chains = [&](const Node& node) {
      return tree_.FindChild(top, node.name) != 0;
    };
    if (!ShowsCallees(entry)) return 4;
    if (StartsChains(row)) return DepthOf(row) == 0 ? 0 : 2;
    return DepthOf(row) == 0 && std::any_of(entry.tree.begin(), entry.tree.end(), starts_chains)
               ? 1
               : 3;
  }

  std::vector<size_t> CallersFirst() {
    std::vector<std::tuple<int, uint32_t, double, size_t>> keys;
    for (size_t row = 0; row < entries_.size(); ++row) {
      keys.emplace_back(Precedence(row), DepthOf(row), -entries_[row].children, row);
    }
    std::sort(keys.begin(), keys.end());
    std::vector<size_t> rows(keys.size());
    std::transform(keys.begin(), keys.end(), rows.begin(),
                   [](const auto& key) { return std::get<size_t>(key); });
    return rows;
  }

  bool ShowsCallees(const WeightedEntry& entry) const {
    const auto is_own_root = [&](const Node& node) {
      return node.parent == 0 && node.name == entry.symbol;
    };
    return entry.children > entry.self + noise_ &&
           std::any_of(entry.tree.begin(), entry.tree.end(), is_own_root);
  }

  // Returns whether weights had to be estimated.
  bool PlaceCallees(size_t row) {
    const WeightedEntry& entry = entries_[row];
    const uint32_t top = tree_.Top(threads_[row]);
    Group& group = groups_[threads_[row]];
    CallTree::Function& function = tree_.FunctionOf(threads_[row], symbols_[row]);
    const bool shows_callees = ShowsCallees(entry);
    const double lacking =
        std::max(0.0, function.children - function.placed - function.pending_self);

    // A function is a root if no tree shows a caller of it, and it is too heavy to be hidden in the
    // weight placed so far. Any other function can take only weight that is still unplaced.
    const bool uncalled = shows_callees && DepthOf(row) == 0;
    const bool is_root = uncalled && lacking > group.hidden + noise_ &&
                         (StartsChains(row) ||
                          lacking > group.hidden + group.pruned - function.pending_self + noise_);
    const double room = std::min(free_, group.listed + unlisted_ - tree_[top].weight);
    double added = is_root ? lacking : std::min(lacking, room);
    // If a row does not show its callees, they may be other rows, so place only its Self.
    if (!shows_callees)
      added = std::min(added,
                       function.unplaced_self() - function.pending_self - UnexplainedAt(function));

    uint32_t target = function.outermost.size() == 1 ? function.outermost[0]
                                                     : tree_.FindChild(top, symbols_[row]);
    // Thousands of rows may each be lighter than rounding, and still add up.
    const bool is_light_leaf = !shows_callees && added > 0 && added <= noise_ &&
                               function.outermost.empty() && function.pending_self == 0;
    if (added > noise_ || is_light_leaf) {
      // In an excerpt, the rows of its callers may have been left out.
      const bool at_top =
          (uncalled && StartsChains(row)) || (is_root && !input_.table.is_excerpt &&
                                              MayBeOutermost(input_, entry.symbol, entry.children));
      const uint32_t parent = at_top ? top : tree_.Child(top, kHidden);
      if (!at_top) tree_.Raise(parent, added);
      target = tree_.Child(parent, symbols_[row]);
      tree_.Raise(target, added);
      Reserve(top, added);
      if (!is_root) tree_.NoteGuessedPlace(threads_[row], added);
      if (is_light_leaf) {
        tree_[target].self = added;
        function.placed_self += added;
      }
    } else {
      added = 0;
    }
    if (shows_callees && lacking - added > noise_)
      PlaceInPrunedChains(entry, symbols_[row], lacking - added, threads_[row], noise_, tree_);
    if (target == 0 || !shows_callees) return false;
    const Graft graft = GraftCallees(input_, entry, target, lacking - added, tree_);
    group.hidden += graft.hidden;
    return graft.estimated;
  }

  double UnexplainedAt(const CallTree::Function& function) {
    double sum = 0;
    for (const uint32_t node : function.outermost)
      sum += tree_[node].self == 0 ? tree_[node].unexplained() : 0;
    return sum;
  }

  void Reserve(uint32_t top, double weight) {
    tree_[top].weight += weight;
    free_ -= weight;
  }

  // The samples of one command, or thread, or whatever keys the table has.
  struct Group {
    double pruned = 0;  // The weight of own chains that stop before they reach their function.
    double listed = 0;  // The sum of its Self column.
    double hidden =
        0;  // The most weight that a function could have below its nodes without showing.
  };

  const SolverInput& input_;
  const OwnChainWalker& walker_;
  const std::vector<LabelSetId>& threads_;
  const std::vector<WeightedEntry>& entries_;
  const Names& names_;
  StackSink& sink_;
  const double noise_;
  std::vector<NameId> symbols_;  // For each row, its symbol as the trees spell it.
  absl::flat_hash_map<Key, uint32_t> depths_;
  absl::flat_hash_map<LabelSetId, Group> groups_;
  CallTree tree_{names_};
  double unlisted_ = 0;  // The Self of rows that are not in the text.
  double free_ = 0;      // What is not in the tree yet.
};

}  // namespace

bool AddCallerFirstStacks(const SolverInput& input) {
  const OwnChainWalker walker(input);
  if (!IsWhole(input)) return Assembler(input, walker).Run();
  for (size_t row = 0; row < input.table.entries.size(); ++row) AddWholeChains(input, walker, row);
  return false;
}

}  // namespace profconv::perf_report
