#include <algorithm>
#include <cmath>

#include "converters/common/values/apportion.h"
#include "converters/formats/perf_report/stacks/cut_chains.h"
#include "converters/formats/perf_report/stacks/stacks.h"

namespace profconv::perf_report {
namespace {

struct Share {
  StackId stack;
  double weight;
};

class OwnStacks {
 public:
  OwnStacks(const SolverInput& input, const CutChains& cuts, const WeightedEntry& entry)
      : table_(input.table),
        sink_(input.sink),
        cuts_(cuts),
        entry_(entry),
        tree_(entry.tree),
        remainders_(Remainders(entry.tree)),
        children_(entry.tree.size()) {
    for (size_t i = 1; i < tree_.size(); ++i) ++children_[tree_[i].parent];
    // A remainder that rounding explains is not a stack.
    for (size_t i = 0; i < tree_.size(); ++i) {
      const double slack =
          input.table.style.fractal ? tree_[i].value * kRounding / 100 : input.table.tolerance.node;
      if (children_[i] > 0 && remainders_[i] <= slack * (children_[i] + 1)) remainders_[i] = 0;
    }
  }

  std::vector<Share> CallerFirst() const {
    std::vector<Share> shares;
    std::vector<StackId> stacks(tree_.size());
    if (table_.starts_inside_stack) stacks[0] = sink_.PushHidden(0);
    const std::vector<bool> ends_in_symbol = EndsInSymbol(table_.names, entry_.symbol, tree_);
    for (size_t i = 0; i < tree_.size(); ++i) {
      const StackId caller = stacks[tree_[i].parent];
      if (i > 0) stacks[i] = sink_.Push(caller, tree_[i].name);
      if (remainders_[i] <= 0) continue;
      StackId stack = stacks[i];
      if (table_.has_symbols) {
        const bool is_row = i > 0 && table_.names.Same(entry_.symbol, tree_[i].name);
        if (is_row || !ends_in_symbol[i])
          stack = sink_.PushRow(is_row ? caller : sink_.PushHidden(stack), entry_);
      } else if (i == 0 || tree_[i].folded) {
        stack = sink_.PushHidden(stack);
      }
      shares.push_back({stack, remainders_[i]});
    }
    return shares;
  }

  std::vector<Share> CalleeFirst() const {
    std::vector<Share> shares;
    for (size_t end = 0; end < tree_.size(); ++end) {
      if (remainders_[end] <= 0) continue;
      std::vector<NameId> frames;  // Outermost first.
      for (size_t i = end; i != 0; i = tree_[i].parent) frames.push_back(tree_[i].name);
      // The row's own frame comes before the code that is inlined into it.
      const auto is_row = [&](NameId name) {
        return table_.has_symbols && table_.names.Same(entry_.symbol, name);
      };
      auto inlined = frames.end();
      while (inlined != frames.begin() && table_.names.IsInlined(inlined[-1]) &&
             !is_row(inlined[-1]))
        --inlined;
      const auto callers_end =
          inlined != frames.begin() && is_row(inlined[-1]) ? inlined - 1 : inlined;

      StackId stack = cuts_.MayLackCallers(tree_, end) ? sink_.PushHidden(0) : 0;
      for (auto name = frames.begin(); name != callers_end; ++name)
        stack = sink_.Push(stack, *name);
      if (table_.has_symbols || table_.starts_inside_stack) stack = sink_.PushRow(stack, entry_);
      for (auto name = inlined; name != frames.end(); ++name) stack = sink_.Push(stack, *name);
      shares.push_back({stack, remainders_[end]});
    }
    return shares;
  }

 private:
  const WeightedTable& table_;
  StackSink& sink_;
  const CutChains& cuts_;
  const WeightedEntry& entry_;
  const Tree& tree_;
  std::vector<double> remainders_;
  std::vector<int> children_;
};

void AddInShares(double value, const std::vector<Share>& shares, LabelSetId labels, int type,
                 StackSink& sink) {
  if (shares.empty()) return;
  std::vector<double> weights;
  weights.reserve(shares.size());
  for (const Share& share : shares) weights.push_back(share.weight);
  const std::vector<int64_t> parts =
      Apportion(std::llround(std::min(value, 0x1p63 - 1024)), weights);
  for (size_t i = 0; i < shares.size(); ++i)
    sink.Add(shares[i].stack, labels, type, static_cast<double>(parts[i]));
}

}  // namespace

void AddOwnStacks(const SolverInput& input, int samples_type) {
  const WeightedTable& table = input.table;
  StackSink& sink = input.sink;
  const CutChains cuts(input);
  for (const WeightedEntry& entry : table.entries) {
    std::vector<Share> shares;
    if (!entry.tree.empty()) {
      const OwnStacks stacks(input, cuts, entry);
      shares = input.table.style.caller_first ? stacks.CallerFirst() : stacks.CalleeFirst();
    }
    if (shares.empty()) {
      const bool hides_callers = entry.folded || table.omits_trees;
      const StackId callers = hides_callers ? sink.PushHidden(0) : 0;
      shares.push_back({table.has_symbols || !table.has_trees
                            ? sink.PushRow(table.has_symbols ? callers : 0, entry)
                            : callers,
                        1});
    }
    const LabelSetId labels = sink.LabelsOf(entry);
    AddInShares(entry.self, shares, labels, input.type, sink);
    AddInShares(entry.samples, shares, labels, samples_type, sink);
  }
}

}  // namespace profconv::perf_report
