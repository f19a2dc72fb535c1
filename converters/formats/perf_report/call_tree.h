// The one call tree behind a report with Children, while it is being pieced together. A node's
// weight only ever grows, and is what the text has proved so far.

#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "converters/formats/perf_report/ledger.h"
#include "converters/formats/perf_report/table.h"

namespace profconv::perf_report {

class CallTree {
 public:
  // A function in one thread group: what its rows say, and how much of that the tree has.
  struct Function {
    bool has_row = false;
    bool shows_own_chains = false;  // All that were not pruned.
    double children = 0;
    double self = 0;
    double placed = 0;                // Of `children`.
    double placed_self = 0;           // At known stacks.
    double pending_self = 0;          // Known to be somewhere below certain nodes.
    std::vector<uint32_t> outermost;  // Its nodes that are under no other of its own.

    double unplaced_self() const { return std::max(0.0, self - placed_self); }
  };

  struct Box {
    uint32_t parent = 0;  // 0 for the top of a thread group, which has no name.
    NameId name = kNoName;
    LabelSetId thread = 0;
    Function* function = nullptr;
    Function* owner = nullptr;  // Whose Self its own weight is: for inlined code, the host's.
    bool outermost = false;
    bool folded = false;
    double weight = 0;
    double self = 0;   // The part that is known to end here.
    double below = 0;  // The part that its children have.

    double unexplained() const { return std::max(0.0, weight - self - below); }
  };

  explicit CallTree(const Names& names) : names_(names) {}

  Function& FunctionOf(LabelSetId thread, NameId name);
  uint32_t Top(LabelSetId thread);
  // Adds it, with no weight, if it is new.
  uint32_t Child(uint32_t parent, NameId name);
  // Or 0.
  uint32_t FindChild(uint32_t parent, NameId name) const;
  Box& operator[](uint32_t box) { return boxes_[box]; }

  // Adds to one box, out of what its parent has not explained.
  void Raise(uint32_t box, double weight);
  // Notes that `function` is the leaf of so much weight somewhere below `box`.
  void AddPending(uint32_t box, Function& function, const Entry& entry, double weight);

  // Adds all stacks. What a box does not explain is its own as far as its row's Self allows, and
  // else goes to "[not shown]". Returns whether some was taken for its own with no row to say so.
  // Up to `prunable`, a weight that its row does not show may as well be that of pruned callees.
  bool AddStacks(double noise, double prunable, int type, Ledger& ledger);

 private:
  struct Pending {
    uint32_t box;
    Function* function;
    const Entry* entry;
    double weight;
  };

  const Names& names_;
  std::vector<Box> boxes_{1};
  std::deque<Function> functions_;
  absl::flat_hash_map<std::pair<LabelSetId, NameId>, Function*> function_index_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> children_;
  std::vector<Pending> pending_;
};

}  // namespace profconv::perf_report
