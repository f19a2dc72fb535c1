#include "converters/formats/perf_report/infer/weights.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"
#include "converters/formats/perf_report/infer/rounded_rows.h"

namespace profconv::perf_report {
namespace {

// A value in a tree that is over this share of its row's weight is a period. A count of samples
// is smaller than the weight by a factor of the period.
constexpr double kLeastShareOfPeriods = 0.5;
// A row counts as a leaf while its Children is within this factor of its Self. Its few callees
// were pruned, so its sole root is one of its own stacks.
constexpr double kLeafChildrenRatio = 1.01;
// With more Children than this times Self, callees are the larger part of a row's tree, so a sole
// root that survived pruning is the row's symbol.
constexpr double kMostlyCalleesRatio = 2;
// In percent: perf's default limit for pruning, and the smallest value that it prints as more than
// 0.
constexpr double kDefaultThreshold = 0.5;
constexpr double kSmallestPercent = 0.01;
// In percent. Bounds the row that stands in for a missing one, if its tree has counts or periods.
constexpr double kHeaviestStandIn = 1e4;

// The sum of the outermost nodes that have values, as printed.
double PrintedSum(const Tree& tree) {
  size_t top = 0;
  while (top + 1 < tree.size() && tree[top + 1].kind != Node::kValued) ++top;
  double sum = 0;
  for (const Node& node : tree)
    sum += node.parent == top && node.kind == Node::kValued ? node.value : 0;
  return sum;
}

// How the counts or periods in trees become weights.
struct Counting {
  bool periods = false;
  double weight = 1;  // The average weight of a printed 1.
};

Counting FindCounting(const PrintedTable& table, const std::vector<WeightedEntry>& entries,
                      const Scale& scale) {
  // No tree outweighs its row, and the heaviest tree comes close to its row.
  double printed = 0;
  double weight = 0;
  double samples = 0;
  double self = 0;
  for (const WeightedEntry& entry : entries) {
    samples += entry.samples;
    self += entry.self;
    const double sum = PrintedSum(entry.tree);
    if (sum <= printed) continue;
    printed = sum;
    weight = entry.children;
  }
  const bool in_periods = scale.basis == Scale::kPeriods || scale.basis == Scale::kPercentOfCount;
  const bool above_samples =
      printed > (samples > 0 ? samples
                             : static_cast<double>(table.header.samples.value_or(INT64_MAX / 2) +
                                                   table.header.samples_unit));
  if (table.header.written_by_profconv ||
      (in_periods && (above_samples || printed > weight * kLeastShareOfPeriods)))
    return {true, 1};
  if (scale.equal_samples > 0)
    return {false, scale.total / static_cast<double>(scale.equal_samples)};
  if (samples > 0 && !above_samples) return {false, self / samples};
  if (table.header.samples > 0 && table.header.samples_unit == 1 && !above_samples)
    return {false, scale.total / static_cast<double>(*table.header.samples)};
  if (above_samples || printed == 0) return {above_samples, printed > 0 ? weight / printed : 1};
  // Samples may end above a tree's first branch, so weight / printed is only an upper bound. The
  // header's sample count gives another.
  const auto fewest = static_cast<double>(std::max<int64_t>(table.header.samples.value_or(1), 1));
  return {false, std::min(weight / printed, scale.total / fewest)};
}

class TreeWeigher {
 public:
  TreeWeigher(const PrintedTable& table, const Scale& scale, WeightedTable& result)
      : table_(table),
        style_(result.style),
        scale_(scale),
        counting_(table.percent_values ? Counting{} : FindCounting(table, result.entries, scale)),
        counted_(!table.percent_values && !counting_.periods),
        result_(result) {
    if (!table.percent_values)
      result_.branches = counted_ ? BranchValues::kCounts : BranchValues::kPeriods;
    const bool exact = table.percent_values ? scale.percentages_are_exact() && !style_.fractal
                                            : counting_.periods && counting_.weight == 1;
    result_.tolerance.node =
        std::max(exact || counted_ ? 0 : scale.total * kRounding / 100, scale.total * kNoise);
  }

  // False if branches exceed their parent.
  bool Weigh(WeightedEntry& entry) {
    Tree& tree = entry.tree;
    const double unit = table_.percent_values ? 0 : UnitOf(entry);
    tree[0].value = entry.children;
    std::vector<double> room(tree.size());
    room[0] =
        tree[0].value + (table_.percent_values || table_.has_children() ? scale_.rounding : 0);
    if (result_.unrounded > 0)
      room[0] += scale_.rounding;  // The row may have moved away from its tree.
    for (size_t i = 1; i < tree.size(); ++i) {
      Node& node = tree[i];
      const double above = tree[node.parent].value;
      double slack = result_.tolerance.node;
      if (node.kind != Node::kValued) {
        node.value = above;
      } else if (style_.fractal) {
        node.value = above * node.value / 100;
        slack = above * (kRounding / 100 + kNoise);
      } else {
        if (result_.pruned && IsLightestPossible(node.value)) result_.pruned = false;
        // A branch that prints as 0.00% still has a sample.
        node.value = table_.percent_values ? scale_.FromPercent(std::max(node.value, kRounding / 2))
                                           : node.value * unit;
      }
      room[i] = node.kind == Node::kValued ? node.value + slack : room[node.parent];
      room[node.parent] += slack - node.value;
      // Samples differ in weight, so with Children a count is only roughly a share.
      if (room[node.parent] < 0 && !(counted_ && table_.has_children())) return false;
      result_.uneven_counts |= room[node.parent] < 0;
    }
    result_.uneven_counts |= counted_ && std::abs(unit - counting_.weight) * PrintedSum(tree) >
                                             (scale_.rounding + result_.tolerance.node) * unit;
    return true;
  }

 private:
  double UnitOf(WeightedEntry& entry) const {
    const double sum = PrintedSum(entry.tree);
    const double samples = entry.samples;
    if (table_.has_children() || sum == 0) return counting_.weight;
    if (counted_ && samples > 0) {
      // A row of 0.00% still has its samples to share out.
      entry.children = std::max(entry.children, scale_.total * kNoise * 1e3 * samples);
      return entry.children / samples;
    }
    // If the branches add up to the row within its rounding, their sum is the more exact figure.
    if (scale_.basis != Scale::kPeriods &&
        std::abs(sum * counting_.weight - entry.self) <= scale_.rounding) {
      entry.self = entry.children = sum * counting_.weight;
    }
    return counting_.weight == 1 ? 1 : std::min(counting_.weight, entry.children / sum);
  }

  // A branch as light as the text can show proves that nothing was pruned.
  bool IsLightestPossible(double printed) const {
    if (counted_) return printed <= 1;
    const double one_sample =
        scale_.equal_samples > 0 ? 100.0 / static_cast<double>(scale_.equal_samples) : 0;
    const double lightest = std::max(one_sample, kSmallestPercent);
    return table_.percent_values
               ? printed <= lightest + kRounding && printed < kDefaultThreshold
               : printed * counting_.weight <= scale_.total * lightest / 100 + 0.5;
  }

  const PrintedTable& table_;
  const Style& style_;
  const Scale& scale_;
  const Counting counting_;
  const bool counted_;
  WeightedTable& result_;
};

// Puts a node between the row and its tree.
void InsertRoot(NameId name, Tree& tree) {
  for (Node& node : tree) ++node.parent;
  tree.insert(tree.begin(), Node{.value = tree[0].value});
  tree[1] = {.name = name, .value = tree[0].value};
}

void RestoreFirstFrame(const WeightedTable& table, WeightedEntry& entry) {
  const auto is_own_root = [&](const Node& node) {
    return node.parent == 0 && table.names.Same(entry.symbol, node.name);
  };
  const bool sole = entry.tree[1].kind != Node::kValued;
  const bool only_callees = entry.self == 0 && table.has_children;
  const bool own_chains_pruned = entry.children > kMostlyCalleesRatio * entry.self &&
                                 std::none_of(entry.tree.begin(), entry.tree.end(), is_own_root);
  if (!table.style.caller_first || only_callees || own_chains_pruned) {
    InsertRoot(entry.symbol, entry.tree);
  } else if (sole && entry.children <= entry.self * kLeafChildrenRatio) {
    InsertRoot(kHidden, entry.tree);  // The omitted frame was the outermost caller.
  }
}

void DropTrees(WeightedTable& table) {
  for (WeightedEntry& entry : table.entries) entry.tree.clear();
  table.has_trees = table.omits_trees = false;
}

// Old perf top lets its rows fade but not their trees, so that branches pass 100%.
bool HasStaleTrees(const PrintedTable& printed) {
  const auto is_over_100 = [&](const Node& node) {
    return printed.percent_values && node.value > 100;
  };
  return printed.header.live ||
         std::any_of(printed.entries.begin(), printed.entries.end(),
                     [&](const PrintedEntry& entry) {
                       return std::any_of(entry.tree.begin(), entry.tree.end(), is_over_100);
                     });
}

// The table with its rows weighed, and its trees still as printed.
WeightedTable WeighRows(const PrintedTable& printed, const Style& style, const Scale& scale,
                        size_t member) {
  const bool has_trees = printed.layout != Layout::kNone && member == 0;
  WeightedTable table{.names = printed.names,
                      .line = printed.line,
                      .total = scale.total,
                      .tolerance = {.row = scale.rounding},
                      .style = style,
                      .has_symbols = printed.has_symbols,
                      .has_children = printed.has_children(),
                      .has_trees = has_trees,
                      .pruned = !printed.header.unpruned,
                      .prunes_whole_chains = printed.layout == Layout::kChains,
                      .omits_trees = has_trees && !printed.header.unpruned,
                      .folds_rows = printed.layout == Layout::kInteractive,
                      .starts_inside_stack = printed.rowless,
                      .is_excerpt = printed.header.inferred};
  const bool is_rounded =
      (scale.basis == Scale::kPercentOfCount || scale.basis == Scale::kPercentAlone) &&
      scale.equal_samples == 0 && !printed.rowless;
  const std::vector<double> shares =
      is_rounded ? UnroundedSelf(printed, member) : std::vector<double>();
  table.entries.reserve(printed.entries.size());
  for (const PrintedEntry& entry : printed.entries) {
    Figures figures = entry.figures[member];
    if (printed.rowless)
      figures.self = style.fractal ? 100 : std::min(PrintedSum(entry.tree), kHeaviestStandIn);
    const bool is_leaf = figures.children == figures.self;
    if (is_rounded) {
      table.unrounded += scale.FromPercent(std::abs(shares[table.entries.size()] - figures.self));
      figures.self = shares[table.entries.size()];
    }
    const double self = scale.SelfOf(figures);
    table.entries.push_back(
        {.line = entry.line,
         .symbol = entry.symbol,
         .keys = &entry.keys,
         .folded = entry.folded,
         .self = self,
         .children = is_leaf ? self : std::max(self, scale.FromPercent(figures.children)),
         .samples = static_cast<double>(figures.samples),
         .tree = has_trees ? entry.tree : Tree()});
  }
  return table;
}

}  // namespace

absl::StatusOr<WeightedTable> Weigh(const PrintedTable& printed, const Style& style,
                                    const Scale& scale, size_t member, Diagnostics& diagnostics) {
  WeightedTable table = WeighRows(printed, style, scale, member);
  if (table.has_trees && table.has_children && printed.header.hierarchy) {
    diagnostics.Report(Code::kNotExpressed,
                       "left out the call graphs, which do not match the rows of a hierarchy with "
                       "Children; print the report with --no-children",
                       table.line);
    DropTrees(table);
  }
  TreeWeigher weigher(printed, scale, table);
  int64_t fitting = 0;
  std::vector<int64_t> misfits;
  for (WeightedEntry& entry : table.entries) {
    if (entry.tree.empty()) continue;
    if (!weigher.Weigh(entry)) {
      diagnostics.Report(Code::kDamagedRecord,
                         "skipped a tree, since its branches add up to more than their parent",
                         entry.line, table.names[entry.symbol].text);
      misfits.push_back(entry.line);
      entry.tree.clear();
      continue;
    }
    ++fitting;
    if (style.first_omitted) RestoreFirstFrame(table, entry);
  }
  if (std::ssize(misfits) <= fitting) return table;
  if (HasStaleTrees(printed)) {
    diagnostics.Report(Code::kDamagedRecord,
                       "read the rows alone, since most trees outweigh their rows, as in perf top",
                       table.line);
    DropTrees(table);
    return table;
  }
  return InputError(
      misfits[0],
      absl::StrCat("read as -g ", style.fractal ? "fractal" : "graph", ", the branches of ",
                   misfits.size(), " of ", std::ssize(misfits) + fitting,
                   " trees add up to more than their parents; see --graph-mode"));
}

}  // namespace profconv::perf_report
