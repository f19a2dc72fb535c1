#include "converters/formats/perf_report/table/nesting.h"

namespace profconv::perf_report {
namespace {

// perf keeps one bit for each level in an int, so from here down it prints the wrong bars.
constexpr size_t kLevelsWithBars = 31;
// Siblings stand in one column, give or take the blank that mail quoting adds or takes.
constexpr uint32_t kColumnSlack = 1;

// A branch on the way from the row to the current line, and the last frame of its run.
struct OpenBranch {
  uint32_t first;
  uint32_t last;
};

// `close` pops the branches that are not ancestors of a new one. It returns a fault, or the empty
// text.
template <typename Close>
Nesting NestBranches(const std::vector<Place>& places, Tree& tree, const Close& close) {
  std::vector<OpenBranch> path;
  uint32_t top = 0;  // The row, or the last frame of its sole root.
  for (uint32_t i = 1; i < tree.size(); ++i) {
    if (places[i].kind == TreeLine::kRoot && i > 1) return {i, "a second root follows the first"};
    if (places[i].kind != TreeLine::kBranch) {
      tree[i].parent = i - 1;
      (path.empty() ? top : path.back().last) = i;
      continue;
    }
    if (const absl::string_view fault = close(places[i], path); !fault.empty()) return {i, fault};
    tree[i].parent = path.empty() ? top : path.back().last;
    path.push_back({i, i});
  }
  return {tree.size()};
}

}  // namespace

Nesting NestByColumns(const std::vector<Place>& places, Tree& tree) {
  return NestBranches(
      places, tree, [&](const Place& place, std::vector<OpenBranch>& path) -> absl::string_view {
        uint32_t sibling = place.column;
        for (; !path.empty() && places[path.back().first].column + kColumnSlack >= place.column;
             path.pop_back()) {
          sibling = places[path.back().first].column;
        }
        return sibling <= place.column + kColumnSlack ? ""
                                                      : "a branch is in line with none above it";
      });
}

// A branch that has a later sibling leaves a bar in all lines below it, and the last one does not.
Nesting NestByBars(const std::vector<Place>& places, Tree& tree) {
  size_t barred = 0;  // How many branches on the path leave a bar.
  return NestBranches(
      places, tree, [&](const Place& place, std::vector<OpenBranch>& path) -> absl::string_view {
        if (place.bars > barred) return "a branch has more bars than the branches above it explain";
        for (; barred > place.bars; path.pop_back())
          barred -= places[path.back().first].last ? 0 : 1;
        barred += place.last ? 0 : 1;
        return path.size() < kLevelsWithBars
                   ? ""
                   : "the tree has lost its indentation, and is too deep for its bars to tell";
      });
}

Nesting NestByIndent(const std::vector<Place>& places, Tree& tree) {
  std::vector<uint32_t> path;
  for (uint32_t i = 1; i < tree.size(); ++i) {
    if (tree[i].kind == Node::kValued) {
      while (!path.empty() && places[path.back()].column >= places[i].column) path.pop_back();
    } else if (i > 1 && (places[i].column < places[i - 1].column || places[i - 1].marker == '+')) {
      return {i, "a branch shows no value"};
    } else if (i > 1 && places[i].column > places[i - 1].column) {
      tree[i].kind = Node::kSole;
    }
    tree[i].parent = path.empty() ? 0 : path.back();
    path.push_back(i);
  }
  return {tree.size()};
}

}  // namespace profconv::perf_report
