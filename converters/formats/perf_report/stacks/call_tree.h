// The one call tree behind a report with Children, while it is being pieced together. A node's
// weight only ever grows, and is what the text has proved so far.

#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "converters/formats/perf_report/infer/weighted_table.h"
#include "converters/formats/perf_report/stacks/stack_sink.h"
#include "converters/report/call_tree.h"

namespace profconv::perf_report {

class CallTree {
 public:
  // A function in one thread group: what its rows say, and how much of that the tree has.
  struct Function {
    const WeightedEntry* row = nullptr;  // The first, if there is any.
    bool shows_own_chains = false;       // Its row shows every own chain that perf did not prune.
    LabelSetId thread = 0;
    double children = 0;
    double self = 0;
    double placed = 0;                // The part of `children` that nodes have.
    double placed_self = 0;           // The part of `self` whose whole stack is known.
    double pending_self = 0;          // The part of `self` that lies somewhere below a known node.
    std::vector<uint32_t> pending;    // Indexes into pending_.
    std::vector<uint32_t> outermost;  // Its nodes, without the recursive calls.

    double unplaced_self() const { return std::max(0.0, self - placed_self); }
  };

  struct CallNode {
    uint32_t parent = 0;  // 0 for the top of a thread group, which has no name.
    NameId name = kNoName;
    LabelSetId thread = 0;
    Function* function = nullptr;
    // The function whose Self column includes this node. For inlined code, the function that it was
    // inlined into.
    Function* owner = nullptr;
    bool outermost = false;
    bool folded = false;
    double weight = 0;
    double self = 0;   // The part that is known to end here.
    double below = 0;  // The part that its children have.

    double grafted = 0;  // The part of `below` that no own chain has proved.

    double unexplained() const { return std::max(0.0, weight - self - below); }
  };

  explicit CallTree(const Names& names) : names_(names) {}

  Function& FunctionOf(LabelSetId thread, NameId name);
  uint32_t Top(LabelSetId thread);
  // Finds the child, or adds it with no weight.
  uint32_t Child(uint32_t parent, NameId name);
  // Returns 0 if there is no such child.
  uint32_t FindChild(uint32_t parent, NameId name) const;
  CallNode& operator[](uint32_t node) { return nodes_[node]; }

  // Adds weight to a node. The weight comes out of the parent's unexplained weight.
  void Raise(uint32_t node, double weight);
  // Notes that `function` is the leaf of so much weight somewhere below `node`.
  void AddPending(uint32_t node, Function& function, const WeightedEntry& entry, double weight);

  // Gives at most `weight` of a function's pending self time the stack that goes on with `path`, as
  // far as the rows of the functions on it allow. Returns how much that was.
  double CompletePending(Function& function, absl::Span<const NameId> path, double weight,
                         double noise);

  // Notes that weight outside all nodes was given to a row that might as well lie below one.
  // Another row may then be the true owner of that weight.
  void NoteGuessedPlace(LabelSetId thread, double weight) { guessed_[thread] += weight; }

  // Adds all stacks. A node's unexplained weight becomes self time as far as its row's Self allows,
  // and "[not shown]" otherwise. Below `prunable`, weight that the row's own chains do not confirm
  // is taken for pruned callees. Returns whether a function without a row was given self time.
  bool AddStacks(double noise, double prunable, int type, StackSink& sink);

 private:
  struct Pending {
    uint32_t node;
    Function* function;
    const WeightedEntry* entry;
    double weight;
  };

  void AddPendingStack(Pending& pending, double weight, const std::vector<StackId>& stacks,
                       int type, StackSink& sink);
  // Names the leaves of hidden weight, where a row's Self can be nowhere else.
  void PlaceRemainingSelf(double noise, const std::vector<StackId>& stacks, int type,
                          StackSink& sink);

  const Names& names_;
  std::vector<CallNode> nodes_{1};
  std::deque<Function> functions_;
  absl::flat_hash_map<std::pair<LabelSetId, NameId>, Function*> function_index_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> children_;
  std::vector<Pending> pending_;
  absl::flat_hash_map<LabelSetId, double> guessed_;
};

}  // namespace profconv::perf_report
