// Solves for a tree of the interactive view that has lost its indentation.
//
// A row can only go under a node on the path to the previous row. Choosing the deepest node with
// room never blocks a later row, since all shallower nodes stay open and keep their room. So one
// greedy pass finds a tree if any exists. A second pass tries the other choices, only to count the
// rows whose parent is a guess.

#include <algorithm>

#include "converters/formats/perf_report/table/nesting.h"

namespace profconv::perf_report {
namespace {

// Another choice counts as possible if this many following rows still fit.
constexpr uint32_t kTrialRows = 256;
// The steps that all trials may take, for each row. Once they are spent, a row with room in two
// places counts as guessed.
constexpr int64_t kStepsForEachRow = 4096;

struct Level {
  uint32_t node;
  double size;  // What its children must fit in.
  double room;
  double latest_child;  // Siblings descend, so this bounds the next. Negative after an only child.
};
using Levels = std::vector<Level>;

class Solver {
 public:
  Solver(const std::vector<Place>& places, bool fractal, double rounding, Tree& tree)
      : places_(places),
        tree_(tree),
        fractal_(fractal),
        rounding_(rounding),
        guessed_(tree.size()),
        steps_(kStepsForEachRow * static_cast<int64_t>(tree.size())) {}

  Nesting Solve() {
    Levels path = {Open(0, tree_[0].value)};
    for (uint32_t row = 1; row < tree_.size(); ++row) {
      const size_t depth = DeepestFit(path, row, path.size());
      if (depth == 0)
        return {row, "the tree has lost its indentation, and a row fits under none above it"};
      tree_[row].parent = path[depth - 1].node;
      if (tree_[row].kind != Node::kValued && row > 1 && places_[row - 1].marker != 0)
        tree_[row].kind = Node::kSole;
      Attach(path, row, depth);
    }
    path = {Open(0, tree_[0].value)};
    for (uint32_t row = 1; row < tree_.size(); ++row) {
      const size_t depth = DeepestFit(path, row, path.size());
      for (size_t other = depth; steps_ > 0 && (other = DeepestFit(path, row, other - 1)) > 0;)
        Try(path, row, other);
      if (steps_ <= 0 && !FollowsParent(row) && depth > 1) guessed_[row] = true;
      Attach(path, row, depth);
    }
    return {tree_.size(), {}, std::count(guessed_.begin(), guessed_.end(), true)};
  }

 private:
  Level Open(uint32_t node, double value) const {
    const double size = fractal_ ? 100 : value;
    return {node, size, size + rounding_, size + 2 * rounding_};
  }

  bool FollowsParent(uint32_t row) const {
    return row == 1 || places_[row - 1].marker == '-' || tree_[row].kind != Node::kValued;
  }

  // The depth of the deepest node on the path, down to `limit`, that can be the parent of `row`; or
  // 0.
  size_t DeepestFit(const Levels& path, uint32_t row, size_t limit) {
    const auto fits = [&](const Level& level) {
      return tree_[row].value <= level.latest_child && tree_[row].value <= level.room + rounding_;
    };
    if (FollowsParent(row)) {
      const bool possible =
          tree_[row].kind == Node::kValued ? fits(path.back()) : places_[row - 1].marker != '+';
      return limit == path.size() && possible ? limit : 0;
    }
    for (size_t depth = std::min(limit, path.size() - 1); depth > 0; --depth, --steps_) {
      if (fits(path[depth - 1])) return depth;
    }
    return 0;
  }

  void Attach(Levels& path, uint32_t row, size_t depth) const {
    path.resize(depth);
    Level& parent = path.back();
    const bool valued = tree_[row].kind == Node::kValued;
    const double value = valued ? tree_[row].value : parent.size;
    parent.room += rounding_ - value;
    parent.latest_child = valued ? value : -1;
    path.push_back(Open(row, value));
  }

  // Puts `row` at another depth and goes on greedily. If that works, marks the rows that moved.
  void Try(Levels path, uint32_t row, size_t depth) {
    steps_ -= static_cast<int64_t>(path.size());
    std::vector<uint32_t> moved;
    size_t changed = depth;
    const uint32_t end = std::min<size_t>(row + kTrialRows, tree_.size());
    while (row < end) {
      if (path[depth - 1].node != tree_[row].parent) {
        moved.push_back(row);
        changed = std::min(changed, depth);
      } else if (depth < changed) {
        break;  // A row in its own place, above all changes: the trial has rejoined the solution.
      }
      Attach(path, row++, depth);
      --steps_;
      if (row < end) depth = DeepestFit(path, row, path.size());
      if (depth == 0) return;
    }
    for (const uint32_t other : moved) guessed_[other] = true;
  }

  const std::vector<Place>& places_;
  Tree& tree_;
  bool fractal_;
  double rounding_;
  std::vector<bool> guessed_;
  int64_t steps_;
};

}  // namespace

Nesting NestByValues(const std::vector<Place>& places, bool fractal, double rounding, Tree& tree) {
  return Solver(places, fractal, rounding, tree).Solve();
}

}  // namespace profconv::perf_report
