#include "converters/formats/perf_report/weights.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::perf_report {
namespace {

// Up to this many samples, two decimals tell any two counts apart.
constexpr int64_t kMostDistinctSamples = 10000;
// How unlikely it must be that the percentages fit a number of samples by chance.
constexpr double kNegligibleChance = 1e-6;
// What arithmetic in doubles may lose, as a share of the total.
constexpr double kNoise = 1e-13;

// The number of samples that every percentage is a whole share of, or 0.
int64_t FindEqualSamples(const Table& table, const Style& style) {
  const Header& header = table.header;
  if (!header.samples.has_value() || *header.samples >= kMostDistinctSamples) return 0;
  std::vector<bool> seen(10001);
  const auto see = [&](double percent) {
    seen[std::min<size_t>(std::llround(percent * 100), 10000)] = true;
  };
  for (const Entry& entry : table.entries) {
    see(entry.figures[0].self);
    see(entry.figures[0].children);
    for (const Node& node : entry.tree) {
      if (node.kind == Node::kValued && table.percent_values && !style.fractal && !table.flat)
        see(std::min(node.value, 100.0));
    }
  }
  std::vector<double> percents;
  for (size_t i = 1; i < seen.size(); ++i) {
    if (seen[i]) percents.push_back(static_cast<double>(i) / 100);
  }

  for (int64_t count = std::max<int64_t>(*header.samples, 1);
       count < std::min(*header.samples + header.samples_unit, kMostDistinctSamples); ++count) {
    const auto is_whole = [&](double percent) {
      const double one = 100.0 / static_cast<double>(count);
      return std::abs(std::round(percent / one) * one - percent) <= kRounding + 1e-9;
    };
    if (*header.event_count % count != 0 ||
        !std::all_of(percents.begin(), percents.end(), is_whole))
      continue;
    // Any percentage at all is within rounding of some share of 8,000.
    double fitting = 0;
    for (int hundredths = 0; hundredths < 10000; ++hundredths)
      fitting += is_whole(hundredths / 100.0) ? 1 : 0;
    if (std::pow(fitting / 10000, percents.size()) < kNegligibleChance) return count;
  }
  return 0;
}

// The sum of the outermost nodes that have values, as printed.
double PrintedSum(const Tree& tree) {
  size_t top = 0;
  while (top + 1 < tree.size() && tree[top + 1].kind != Node::kValued) ++top;
  double sum = 0;
  for (const Node& node : tree)
    sum += node.parent == top && node.kind == Node::kValued ? node.value : 0;
  return sum;
}

// How values that are not percentages become weights.
struct Counting {
  bool periods = false;
  double weight = 1;  // Of a value of 1, on average.
};

Counting FindCounting(const Table& table, const Scale& scale) {
  // A tree is at most its row, and the fullest is about that.
  double printed = 0;
  double weight = 0;
  double samples = 0;
  double self = 0;
  for (const Entry& entry : table.entries) {
    samples += static_cast<double>(entry.figures[0].samples);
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
  if (table.header.states_graph || (in_periods && (above_samples || printed * 2 > weight)))
    return {true, 1};
  if (scale.equal_samples > 0)
    return {false, scale.total / static_cast<double>(scale.equal_samples)};
  if (samples > 0 && !above_samples) return {false, self / samples};
  if (table.header.samples > 0 && table.header.samples_unit == 1 && !above_samples)
    return {false, scale.total / static_cast<double>(*table.header.samples)};
  if (above_samples || printed == 0) return {above_samples, printed > 0 ? weight / printed : 1};
  // Samples may end above a tree's first branch, so that is only a bound. The header gives another.
  const auto fewest = static_cast<double>(std::max<int64_t>(table.header.samples.value_or(1), 1));
  return {false, std::min(weight / printed, scale.total / fewest)};
}

class TreeWeigher {
 public:
  TreeWeigher(const Table& table, const Style& style, const Scale& scale)
      : table_(table),
        style_(style),
        scale_(scale),
        counting_(table.percent_values ? Counting{} : FindCounting(table, scale)) {
    result_.counted = !table.percent_values && !counting_.periods;
    const bool exact = table.percent_values ? scale.equal_samples > 0 && !style.fractal
                                            : counting_.periods && counting_.weight == 1;
    result_.rounding = std::max(exact || result_.counted ? 0 : scale.total * kRounding / 100,
                                scale.total * kNoise);
    result_.unpruned = table.header.unpruned;
  }

  // False if branches exceed their parent.
  bool Weigh(Entry& entry) {
    Tree& tree = entry.tree;
    const double unit = table_.percent_values ? 0 : UnitOf(entry);
    tree[0].value = entry.children;
    std::vector<double> room(tree.size());
    room[0] =
        tree[0].value + (table_.percent_values || table_.has_children() ? scale_.rounding : 0);
    for (size_t i = 1; i < tree.size(); ++i) {
      Node& node = tree[i];
      const double above = tree[node.parent].value;
      double slack = result_.rounding;
      if (node.kind != Node::kValued) {
        node.value = above;
      } else if (style_.fractal) {
        node.value = above * node.value / 100;
        slack = above * (kRounding / 100 + kNoise);
      } else {
        NoteSmallest(node.value);
        node.value = table_.percent_values ? scale_.FromPercent(node.value) : node.value * unit;
      }
      room[i] = node.kind == Node::kValued ? node.value + slack : room[node.parent];
      room[node.parent] += slack - node.value;
      // Samples differ in weight, so with Children a count is only roughly a share.
      if (room[node.parent] < 0 && !(result_.counted && table_.has_children())) return false;
      result_.uneven |= room[node.parent] < 0;
    }
    result_.uneven |= result_.counted && std::abs(unit - counting_.weight) * PrintedSum(tree) >
                                             (scale_.rounding + result_.rounding) * unit;
    return true;
  }

  const Weighing& result() const { return result_; }

 private:
  double UnitOf(Entry& entry) const {
    const double sum = PrintedSum(entry.tree);
    const auto samples = static_cast<double>(entry.figures[0].samples);
    if (table_.has_children() || sum == 0) return counting_.weight;
    if (result_.counted && samples > 0) {
      // A row of 0.00% still has its samples to share out.
      entry.children = std::max(entry.children, scale_.total * kNoise * 1e3 * samples);
      return entry.children / samples;
    }
    // Branches that make up the row, but for its rounding, are more exact than it is.
    if (scale_.basis != Scale::kPeriods &&
        std::abs(sum * counting_.weight - entry.self) <= scale_.rounding) {
      entry.self = entry.children = sum * counting_.weight;
    }
    return counting_.weight == 1 ? 1 : std::min(counting_.weight, entry.children / sum);
  }

  void NoteSmallest(double printed) {
    const double one_sample =
        scale_.equal_samples > 0 ? 100.0 / static_cast<double>(scale_.equal_samples) : 0;
    if (table_.percent_values) {
      result_.unpruned |= printed <= std::max(one_sample, 0.01) + kRounding && printed < 0.5;
    } else {
      result_.unpruned |=
          result_.counted
              ? printed <= 1
              : printed * counting_.weight <= scale_.total * std::max(one_sample, 0.01) / 100 + 0.5;
    }
  }

  const Table& table_;
  const Style& style_;
  const Scale& scale_;
  const Counting counting_;
  Weighing result_;
};

// Puts a node between the row and its tree.
void InsertRoot(NameId name, Tree& tree) {
  for (Node& node : tree) ++node.parent;
  tree.insert(tree.begin(), Node{.value = tree[0].value});
  tree[1] = {.name = name, .value = tree[0].value};
}

void RestoreFirstFrame(const Style& style, const Table& table, Entry& entry) {
  const auto is_own_root = [&](const Node& node) {
    return node.parent == 0 && table.names.Same(entry.symbol, node.name);
  };
  const bool sole = entry.tree[1].kind != Node::kValued;
  const bool only_callees = entry.self == 0 && table.has_children();
  const bool own_chains_pruned = entry.children > 2 * entry.self &&
                                 std::none_of(entry.tree.begin(), entry.tree.end(), is_own_root);
  if (!style.caller_first || only_callees || own_chains_pruned) {
    InsertRoot(entry.symbol, entry.tree);
  } else if (sole && entry.children <= entry.self * 1.01) {
    InsertRoot(kHidden, entry.tree);  // It was the outermost caller.
  }
}

}  // namespace

double Scale::FromPercent(double percent) const {
  if (equal_samples == 0) return total * percent / 100;
  const auto count = static_cast<double>(equal_samples);
  return std::round(percent / 100 * count) * (total / count);
}

double Scale::SelfOf(const Figures& figures) const {
  if (basis == kPeriods) return static_cast<double>(figures.period);
  return basis == kSamplesAlone ? static_cast<double>(figures.samples) : FromPercent(figures.self);
}

Scale ScaleOf(const Table& table, const Style& style, size_t member) {
  const Header& header = table.header;
  // The header's counts add the events of a group together.
  const bool has_count = header.event_count > 0 && header.member_count() == 1;
  const bool has_percent = header.Has(Role::kSelf) || table.rowless;
  Scale scale;
  if (header.Has(Role::kPeriod) || !has_percent) {
    scale.basis = header.Has(Role::kPeriod) ? Scale::kPeriods : Scale::kSamplesAlone;
    double percent = 0;
    for (const Entry& entry : table.entries) {
      scale.total += scale.SelfOf(entry.figures[member]);
      percent += entry.figures[member].self;
    }
    if (percent > 0 && percent < 100 - kRounding * static_cast<double>(table.entries.size()))
      scale.total *= 100 / percent;
    if (has_count && scale.basis == Scale::kPeriods)
      scale.total = static_cast<double>(*header.event_count);
    if (scale.basis == Scale::kSamplesAlone && header.member_count() == 1)
      scale.total = std::max(scale.total, static_cast<double>(header.samples.value_or(0)));
  } else {
    scale.basis = has_count ? Scale::kPercentOfCount : Scale::kPercentAlone;
    scale.total = has_count ? static_cast<double>(*header.event_count) : 1e6;
  }
  if (has_count && scale.basis != Scale::kSamplesAlone)
    scale.equal_samples = FindEqualSamples(table, style);
  scale.rounding = scale.total * (scale.equal_samples > 0 ? kNoise : kRounding / 100);
  return scale;
}

absl::StatusOr<Weighing> Weigh(const Style& style, const Scale& scale, Table& table,
                               Diagnostics& diagnostics) {
  for (Entry& entry : table.entries) {
    if (table.rowless)
      entry.figures[0].self = style.fractal ? 100 : std::min(PrintedSum(entry.tree), 1e4);
    entry.self = scale.SelfOf(entry.figures[0]);
    entry.children = std::max(entry.self, scale.FromPercent(entry.figures[0].children));
  }
  TreeWeigher weigher(table, style, scale);
  int64_t fitting = 0;
  std::vector<int64_t> misfits;
  for (Entry& entry : table.entries) {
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
    if (style.first_omitted) RestoreFirstFrame(style, table, entry);
  }
  if (std::ssize(misfits) <= fitting) return weigher.result();
  return InputError(
      misfits[0],
      absl::StrCat("read as -g ", style.fractal ? "fractal" : "graph", ", the branches of ",
                   misfits.size(), " of ", std::ssize(misfits) + fitting,
                   " trees add up to more than their parents; see --graph-mode"));
}

}  // namespace profconv::perf_report
