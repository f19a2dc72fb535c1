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

namespace profconv::tables {
namespace {

// Branches are not indented further than any screen is wide, so that memory stays linear.
constexpr size_t kMostTrunkBytes = 2000;

// A node of the call tree that gets a row.
struct ShownCall {
  uint32_t node = 0;
  std::vector<size_t> callees;  // Indexes of other ShownCalls, heaviest first.
};

// Grows the tree from its root, always by the heaviest callee of a node that is shown. Entry 0 is
// the root. Sets `left_out` if a node with weight is not shown.
std::vector<ShownCall> ChooseCalls(const WeightedNameTree& weights, size_t count, double lightest,
                                   bool& left_out) {
  const NameTree& tree = weights.tree();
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
      const int64_t weight = std::abs(weights.total(node));
      if (weight != 0) candidates.emplace(-weight, shown.size() - 1, tree.name(node), node);
    }
    left_out = !candidates.empty();
    if (!left_out) return shown;
    const auto [rank, caller, name, node] = candidates.top();
    if (shown.size() > count || static_cast<double>(-rank) < lightest) return shown;
    candidates.pop();
    shown[caller].callees.push_back(shown.size());
    shown.push_back({node});
  }
}

}  // namespace

Table DrawCallTree(const Figures& figures, size_t count, double percent_limit) {
  const WeightedNameTree weights(figures.profile(), figures.profile().default_type());
  const double lightest = static_cast<double>(figures.functions().whole) * percent_limit / 100;
  bool left_out = false;
  const std::vector<ShownCall> shown = ChooseCalls(weights, count, lightest, left_out);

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
    const ShownCall& call = shown[next.call];
    if (next.call != 0) {
      table.rows.push_back({figures.Cells(weights.self(call.node), weights.total(call.node)),
                            next.prefix,
                            Printable(weights.tree().names()[weights.tree().name(call.node)])});
    }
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
    table.notes.push_back(shown.size() > count
                              ? "Lighter calls are left out; --top N shows more."
                              : absl::StrCat("Calls below ", percent_limit,
                                             "% are left out; --percent-limit 0 shows more."));
  }
  return table;
}

}  // namespace profconv::tables
