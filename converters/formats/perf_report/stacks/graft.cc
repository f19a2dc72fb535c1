#include "converters/formats/perf_report/stacks/graft.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "converters/report/call_tree.h"

namespace profconv::perf_report {
namespace {

// A function with more callers than this is not worth the search.
constexpr size_t kMaxOtherNodes = 256;

// The part of a row's tree under its own symbol, with siblings of one name added up: overloads, and
// the chains of the flat layouts. Node 0 is the symbol.
Tree MergeCallees(const WeightedEntry& entry) {
  constexpr uint32_t kOutside = UINT32_MAX;
  Tree merged{{.name = entry.symbol}};
  absl::flat_hash_map<std::pair<uint32_t, NameId>, uint32_t> index;
  std::vector<uint32_t> merged_of(entry.tree.size(), kOutside);
  for (size_t i = 1; i < entry.tree.size(); ++i) {
    const Node& node = entry.tree[i];
    if (node.parent == 0 && node.name == entry.symbol) merged_of[i] = 0;
    if (node.parent != 0 && merged_of[node.parent] != kOutside) {
      const auto [it, added] =
          index.try_emplace({merged_of[node.parent], node.name}, merged.size());
      if (added) merged.push_back({merged_of[node.parent], node.name, 0, node.kind});
      merged_of[i] = it->second;
    }
    if (merged_of[i] == kOutside) continue;
    merged[merged_of[i]].value += node.value;
    merged[merged_of[i]].folded |= node.folded;
  }
  return merged;
}

// The nodes of the call tree that match one node of the row's callees.
struct Twin {
  double weight = 0;
  uint32_t call_node = 0;        // Under the target, or 0.
  std::vector<uint32_t> others;  // Under the function's other nodes.
  double concealed = 0;          // The weight that is folded away at `others`.
};

// The self time at a node. Fractal shares and only children are relative to the rest.
double OwnWeight(const Twin& twin, CallTree& tree, bool& estimated) {
  double own = tree[twin.call_node].self;
  for (const uint32_t other : twin.others) own += tree[other].self;
  const CallTree::Function& function = *tree[twin.call_node].owner;
  estimated |= own == 0 && (function.row == nullptr || function.unplaced_self() > 0);
  if (own > 0 || function.children <= 0) return own;
  return function.unplaced_self() * std::min(1.0, twin.weight / function.children);
}

}  // namespace

void PlaceInPrunedChains(const WeightedEntry& entry, NameId symbol, double weight,
                         LabelSetId thread, double noise, CallTree& tree) {
  const Tree callees = MergeCallees(entry);
  const std::vector<double> remainders = Remainders(callees);
  for (size_t i = 1; i < callees.size() && weight > noise; ++i) {
    std::vector<NameId> path;
    for (size_t node = i; node != 0; node = callees[node].parent)
      path.push_back(callees[node].name);
    path.insert(path.end(), {symbol, kHidden});
    absl::c_reverse(path);
    weight -= tree.CompletePending(tree.FunctionOf(thread, callees[i].name), path,
                                   std::min(weight, remainders[i]), noise);
  }
}

Graft GraftCallees(const SolverInput& input, const WeightedEntry& entry, uint32_t target,
                   double elsewhere, CallTree& tree) {
  Graft graft;
  if (tree[target].function->outermost.size() > kMaxOtherNodes) return graft;
  const Tree callees = MergeCallees(entry);
  const std::vector<double> remainders = Remainders(callees);
  std::vector<Twin> twins(callees.size());
  twins[0] = {std::min(callees[0].value, entry.children - entry.self), target,
              tree[target].function->outermost, elsewhere};
  std::erase(twins[0].others, target);

  for (size_t i = 0; i < callees.size(); ++i) {
    const Node& node = callees[i];
    Twin& twin = twins[i];
    // The flat layouts prune whole chains, so any amount can be missing at their top.
    graft.hidden += node.folded || input.table.prunes_whole_chains
                        ? remainders[i]
                        : std::min(remainders[i], input.table.total * kPrunedShare);
    if (i > 0) {
      const Twin& parent = twins[node.parent];
      if (parent.call_node == 0 || node.name == kHidden || callees[node.parent].value <= 0)
        continue;
      const double share = node.value / callees[node.parent].value;
      if (node.kind == Node::kValued && !input.table.style.fractal) {
        twin.weight = node.value;
      } else {
        const bool passes_all = node.kind == Node::kRun || node.parent == 0;
        twin.weight =
            share * (parent.weight - (passes_all ? 0 : OwnWeight(parent, tree, graft.estimated)));
      }
      double due = twin.weight - parent.concealed;
      for (const uint32_t other : parent.others) {
        if (const uint32_t call_node = tree.FindChild(other, node.name); call_node != 0) {
          twin.others.push_back(call_node);
          due -= tree[call_node].weight;
        }
      }
      twin.concealed = parent.concealed;
      twin.call_node = due > input.table.tolerance.node
                           ? tree.Child(parent.call_node, node.name)
                           : tree.FindChild(parent.call_node, node.name);
      if (twin.call_node == 0) continue;
      const CallTree::CallNode& callee = tree[twin.call_node];
      double raise = std::min(due - callee.weight, tree[parent.call_node].unexplained());
      if (callee.outermost && callee.function->row != nullptr)
        raise = std::min(
            raise, callee.function->children + input.table.tolerance.row - callee.function->placed);
      if (raise > 0) {
        tree.Raise(twin.call_node, raise);
        tree[parent.call_node].grafted += raise;
      }
    }
    for (const uint32_t other : twin.others)
      twin.concealed += tree[other].folded ? tree[other].unexplained() : 0;
    tree[twin.call_node].folded = node.folded || (i == 0 && callees.size() == 1);
  }
  return graft;
}

}  // namespace profconv::perf_report
