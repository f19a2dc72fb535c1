#include <algorithm>
#include <cmath>

#include "converters/formats/perf_report/cut_chains.h"
#include "converters/formats/perf_report/stacks.h"

namespace profconv::perf_report {
namespace {

struct Share {
  StackId stack;
  double weight;
};

class OwnStacks {
 public:
  OwnStacks(const Recovery& recovery, const CutChains& cuts, const Entry& entry)
      : table_(recovery.table),
        ledger_(recovery.ledger),
        cuts_(cuts),
        entry_(entry),
        tree_(entry.tree),
        remainders_(Remainders(entry.tree)),
        children_(entry.tree.size()) {
    for (size_t i = 1; i < tree_.size(); ++i) ++children_[tree_[i].parent];
    // What is left only by rounding is no stack.
    for (size_t i = 0; i < tree_.size(); ++i) {
      const double slack =
          recovery.style.fractal ? tree_[i].value * kRounding / 100 : recovery.weighing.rounding;
      if (children_[i] > 0 && remainders_[i] <= slack * (children_[i] + 1)) remainders_[i] = 0;
    }
  }

  std::vector<Share> CallerFirst() const {
    std::vector<Share> shares;
    std::vector<StackId> stacks(tree_.size());
    if (table_.rowless) stacks[0] = ledger_.PushHidden(0);
    const std::vector<bool> ends_in_symbol = EndsInSymbol(table_.names, entry_);
    for (size_t i = 0; i < tree_.size(); ++i) {
      const StackId caller = stacks[tree_[i].parent];
      if (i > 0) stacks[i] = ledger_.Push(caller, tree_[i].name);
      if (remainders_[i] <= 0) continue;
      StackId stack = stacks[i];
      if (table_.has_symbols) {
        const bool is_row = i > 0 && table_.names.Same(entry_.symbol, tree_[i].name);
        if (is_row || !ends_in_symbol[i])
          stack = ledger_.PushRow(is_row ? caller : ledger_.PushHidden(stack), entry_);
      } else if (i == 0 || tree_[i].folded) {
        stack = ledger_.PushHidden(stack);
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

      StackId stack = cuts_.MayLackCallers(tree_, end) ? ledger_.PushHidden(0) : 0;
      for (auto name = frames.begin(); name != callers_end; ++name)
        stack = ledger_.Push(stack, *name);
      if (table_.has_symbols || table_.rowless) stack = ledger_.PushRow(stack, entry_);
      for (auto name = inlined; name != frames.end(); ++name) stack = ledger_.Push(stack, *name);
      shares.push_back({stack, remainders_[end]});
    }
    return shares;
  }

 private:
  const Table& table_;
  Ledger& ledger_;
  const CutChains& cuts_;
  const Entry& entry_;
  const Tree& tree_;
  std::vector<double> remainders_;
  std::vector<int> children_;
};

// Shares out exactly the row's value, in whole numbers.
void ShareOut(double value, const std::vector<Share>& shares, LabelSetId labels, int type,
              Ledger& ledger) {
  double whole = 0;
  for (const Share& share : shares) whole += share.weight;
  double so_far = 0;
  double given = 0;
  for (const Share& share : shares) {
    so_far += share.weight;
    const double due = std::round(so_far * (value / whole));
    ledger.Add(share.stack, labels, type, due - std::exchange(given, due));
  }
}

}  // namespace

void AddOwnStacks(const Recovery& recovery, int samples_type) {
  const Table& table = recovery.table;
  Ledger& ledger = recovery.ledger;
  const CutChains cuts(recovery);
  for (const Entry& entry : table.entries) {
    std::vector<Share> shares;
    if (!entry.tree.empty()) {
      const OwnStacks stacks(recovery, cuts, entry);
      shares = recovery.style.caller_first ? stacks.CallerFirst() : stacks.CalleeFirst();
    }
    if (shares.empty()) {
      const bool hides_callers =
          entry.folded || (table.layout != Layout::kNone && !table.header.unpruned);
      const StackId callers = hides_callers ? ledger.PushHidden(0) : 0;
      shares.push_back({table.has_symbols || table.layout == Layout::kNone
                            ? ledger.PushRow(table.has_symbols ? callers : 0, entry)
                            : callers,
                        1});
    }
    const LabelSetId labels = ledger.LabelsOf(entry);
    ShareOut(entry.self, shares, labels, recovery.type, ledger);
    ShareOut(static_cast<double>(entry.figures[0].samples), shares, labels, samples_type, ledger);
  }
}

}  // namespace profconv::perf_report
