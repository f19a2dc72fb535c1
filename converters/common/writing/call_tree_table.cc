// Draws the call tree from the roots down. As in perf report, an only callee continues straight
// below its caller, so that deep stacks do not run off the right edge:
//
//   main
//   run
//   ├─ parse
//   │  lex
//   └─ emit

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/common/writing/function_tables.h"
#include "converters/report/call_tree.h"

namespace profconv::tables {
namespace {

// Branches are not indented further than any screen is wide, so that memory stays linear.
constexpr size_t kMostTrunkBytes = 2000;

// A callee that has this much of its caller's weight only continues a chain.
constexpr double kShareInChain = 0.995;
// Of a longer chain, only the ends are shown.
constexpr size_t kLongestChain = 4;

// A node of the call tree that gets a row.
struct ShownCall {
  uint32_t node = 0;
  bool continues_chain = false;
  std::vector<size_t> callees;  // Indexes of other ShownCalls, heaviest first.
};

// Grows the tree from its root, always by the heaviest callee of a node that is shown. Entry 0 is
// the root. Sets `left_out` if a node with weight is not shown.
std::vector<ShownCall> ChooseCalls(const CallTree& tree, const std::vector<int64_t>& totals,
                                   size_t count, double lightest, bool& left_out) {
  size_t rows = 0;
  std::vector<size_t> chain_lengths(1);
  std::vector<uint32_t> first_callee(tree.size());
  std::vector<uint32_t> next_sibling(tree.size());
  for (uint32_t node = 1; node < tree.size(); ++node)
    next_sibling[node] = std::exchange(first_callee[tree.parent(node)], node);

  // Ties go by the caller's entry and then by name, never by the order of the profile's tables.
  using Candidate = std::tuple<int64_t, size_t, uint32_t, uint32_t>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
  std::vector<ShownCall> shown(1);
  while (true) {
    for (uint32_t node = first_callee[shown.back().node]; node != 0; node = next_sibling[node]) {
      const int64_t weight = std::abs(totals[node]);
      if (weight != 0) candidates.emplace(-weight, shown.size() - 1, tree.name(node), node);
    }
    left_out = !candidates.empty();
    if (!left_out) return shown;
    const auto [rank, caller, name, node] = candidates.top();
    const bool continues =
        caller != 0 && shown[caller].callees.empty() &&
        static_cast<double>(-rank) >=
            kShareInChain * static_cast<double>(std::abs(totals[shown[caller].node]));
    const size_t length = continues ? chain_lengths[caller] + 1 : 1;
    if (length <= kLongestChain && rows++ == count) return shown;
    if (static_cast<double>(-rank) < lightest) return shown;
    candidates.pop();
    shown[caller].callees.push_back(shown.size());
    shown.push_back({node, continues});
    chain_lengths.push_back(length);
  }
}

}  // namespace

Table DrawCallTree(const Figures& figures, size_t count, double percent_limit) {
  const CallTree tree(figures.profile());
  const std::vector<int64_t> self = tree.SelfWeights(figures.profile().default_type());
  const std::vector<int64_t> totals = tree.WithCallees(self);
  const double lightest = static_cast<double>(figures.functions().whole) * percent_limit / 100;
  bool left_out = false;
  const std::vector<ShownCall> shown = ChooseCalls(tree, totals, count, lightest, left_out);

  struct Pending {
    size_t call;
    std::string prefix;  // Of its own row.
    std::string trunk;   // Of the rows below it.
  };
  Table table{.columns = figures.Columns()};
  std::vector<Pending> pending{{0, "", ""}};
  while (!pending.empty()) {
    const Pending next = std::move(pending.back());
    pending.pop_back();
    std::vector<size_t> chain{next.call};
    while (shown[chain.back()].callees.size() == 1 &&
           shown[shown[chain.back()].callees[0]].continues_chain)
      chain.push_back(shown[chain.back()].callees[0]);
    for (size_t i = 0; next.call != 0 && i < chain.size(); ++i) {
      const uint32_t node = shown[chain[i]].node;
      if (chain.size() <= kLongestChain || i == 0 || i + 2 >= chain.size()) {
        table.rows.push_back({figures.Cells(self[node], totals[node]),
                              i == 0 ? next.prefix : next.trunk, Printable(tree.name_of(node))});
      } else if (i == 1) {
        table.rows.push_back({std::vector<std::string>(table.columns.size()), next.trunk,
                              absl::StrCat("… ", chain.size() - 3, " calls in a chain")});
      }
    }
    const ShownCall& call = shown[chain.back()];
    for (auto callee = call.callees.rbegin(); callee != call.callees.rend(); ++callee) {
      const bool last = callee == call.callees.rbegin();
      if (call.callees.size() == 1 || next.trunk.size() > kMostTrunkBytes) {
        pending.push_back({*callee, next.trunk, next.trunk});
      } else {
        pending.push_back(
            {*callee, next.trunk + (last ? "└─ " : "├─ "), next.trunk + (last ? "   " : "│  ")});
      }
    }
  }
  if (left_out) {
    table.notes.push_back(table.rows.size() >= count
                              ? "Lighter calls are left out; --top N shows more."
                              : absl::StrCat("Calls below ", percent_limit,
                                             "% are left out; --percent-limit 0 shows more."));
  }
  return table;
}

}  // namespace profconv::tables
