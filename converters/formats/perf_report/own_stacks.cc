#include <algorithm>
#include <cmath>

#include "converters/formats/perf_report/stacks.h"

namespace profconv::perf_report {
namespace {

struct Share {
  StackId stack;
  double weight;
};

class OwnStacks {
 public:
  OwnStacks(const Recovery& recovery, const Entry& entry)
      : table_(recovery.table),
        ledger_(recovery.ledger),
        unpruned_(recovery.weighing.unpruned),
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
    for (size_t i = 0; i < tree_.size(); ++i) {
      const StackId caller = stacks[tree_[i].parent];
      if (i > 0) stacks[i] = ledger_.Push(caller, tree_[i].name);
      if (remainders_[i] <= 0) continue;
      StackId stack = stacks[i];
      if (table_.has_symbols) {
        const bool whole = i > 0 && table_.names.Same(entry_.symbol, tree_[i].name);
        stack = ledger_.PushRow(whole ? caller : ledger_.PushHidden(stack), entry_);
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
      // Weight that stops where other weight goes on was either pruned, or recorded without
      // callers.
      const bool cut = tree_[end].folded || (children_[end] > 0 && (!unpruned_ || end == 0));
      StackId stack = cut && tree_[end].name != kHidden ? ledger_.PushHidden(0) : 0;
      for (size_t i = end; i != 0; i = tree_[i].parent) {
        const bool is_row = tree_[i].parent == 0 && table_.has_symbols &&
                            table_.names.Same(entry_.symbol, tree_[i].name);
        if (!is_row) stack = ledger_.Push(stack, tree_[i].name);
      }
      if (table_.has_symbols || table_.rowless) stack = ledger_.PushRow(stack, entry_);
      shares.push_back({stack, remainders_[end]});
    }
    return shares;
  }

 private:
  const Table& table_;
  Ledger& ledger_;
  bool unpruned_;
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
  for (const Entry& entry : table.entries) {
    std::vector<Share> shares;
    if (!entry.tree.empty()) {
      const OwnStacks stacks(recovery, entry);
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
