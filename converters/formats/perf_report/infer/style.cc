#include "converters/formats/perf_report/infer/style.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/formats/perf_report/options.h"

namespace profconv::perf_report {
namespace {

// How far from 100% the siblings of a fractal tree may be, where the interactive view hides some.
constexpr double kFractalSlack = 3;

// In percent. With more Self than this, the row's own stacks would have survived pruning in caller
// order, as a second root.
constexpr double kUnprunableSelf = 1;
// In percent. With more Children than this, a row in caller order would show some callee.
constexpr double kUnprunableChildren = 5;
// In percent. With less Self than this, rounding can hide a large part of a row in its callees.
constexpr double kLightestLeaf = 0.05;

// Each set of siblings that fits only one mode has a vote: 1 for fractal, -1 for graph.
int VoteOnMode(const PrintedTable& table, const PrintedEntry& entry) {
  const Tree& tree = entry.tree;
  std::vector<double> size(tree.size(), table.rowless          ? 100
                                        : table.has_children() ? entry.figures[0].children
                                                               : entry.figures[0].self);
  std::vector<double> sum(tree.size());
  std::vector<int> count(tree.size());
  int vote = 0;
  for (size_t i = 1; i < tree.size(); ++i) {
    size[i] = tree[i].kind == Node::kValued ? tree[i].value : size[tree[i].parent];
    if (tree[i].kind != Node::kValued) continue;
    sum[tree[i].parent] += tree[i].value;
    ++count[tree[i].parent];
    if (tree[i].name == kHidden) ++vote;
  }
  for (size_t i = 0; i < tree.size(); ++i) {
    if (count[i] == 0) continue;
    const double slack = kRounding * (count[i] + 1);
    const bool fits_graph = sum[i] <= size[i] + slack;
    if (!fits_graph && sum[i] <= 100 + slack) ++vote;
    if (fits_graph && sum[i] < 100 - kFractalSlack && !tree[i].folded) --vote;
  }
  return vote;
}

// Landmarks below this depth start programs and threads. Those above it handle system calls.
constexpr int kProgram = 4;

// Ranks well-known functions by their usual depth in a stack, from 1 for the outermost. Other
// functions get 0.
int DepthOfLandmark(absl::string_view name) {
  constexpr absl::string_view kOutermost[] = {"_start",
                                              "__libc_start_main",
                                              "clone",
                                              "clone3",
                                              "__clone",
                                              "__clone3",
                                              "__GI___clone",
                                              "ret_from_fork",
                                              "ret_from_fork_asm",
                                              "secondary_startup_64",
                                              "runtime.goexit"};
  constexpr absl::string_view kOuter[] = {"__libc_start_call_main", "start_thread", "kthread",
                                          "start_secondary"};
  if (std::find(std::begin(kOutermost), std::end(kOutermost), name) != std::end(kOutermost))
    return 1;
  if (std::find(std::begin(kOuter), std::end(kOuter), name) != std::end(kOuter)) return 2;
  if (name == "main" || name == "cpu_startup_entry" || name == "worker_thread") return 3;
  if (absl::StartsWith(name, "entry_SYSCALL") || name == "system_call_fastpath" ||
      name == "el0_svc")
    return 5;
  if (name == "do_syscall_64") return 6;
  return absl::StartsWith(name, "sys_") || absl::StartsWith(name, "__x64_sys_") ||
                 absl::StartsWith(name, "vfs_")
             ? 7 + (name[0] == 'v')
             : 0;
}

// The votes on order are positive for caller first, and negative for callee first.

// Votes by the order in which well-known functions follow each other.
int VoteByLandmarks(const PrintedTable& table) {
  std::vector<int> depth(table.names.size());
  for (NameId id = 0; id < depth.size(); ++id) depth[id] = DepthOfLandmark(table.names[id].text);
  int vote = 0;
  for (const PrintedEntry& entry : table.entries) {
    for (const Node& node : entry.tree) {
      const int first = depth[entry.tree[node.parent].name];
      const int second = depth[node.name];
      if (node.parent == 0 || first == second) continue;
      if (first != 0 && second != 0) {
        vote += first < second ? 1 : -1;
      } else if (first + second < kProgram) {
        vote += first != 0 ? 1 : -1;
      }
    }
  }
  return vote;
}

struct Shape {
  bool other_root = false;      // A chain starts with another function than the row's.
  bool ends_in_symbol = false;  // Such a chain ends in the symbol.
  bool ends_elsewhere = false;  // A chain ends in something else.
  bool leaves_symbol = false;   // A chain starts with the symbol and ends in something else.
  bool inlined_root = false;
  bool valued_own_root = false;  // A chain starts with the symbol, and has less than the row.
};

Shape ShapeOf(const PrintedTable& table, const PrintedEntry& entry) {
  const Tree& tree = entry.tree;
  const std::vector<bool> ends_in_symbol = EndsInSymbol(table.names, entry.symbol, tree);
  // In callee order, inlined code comes before the symbol that it is in.
  enum Start : uint8_t { kUndecided, kSymbol, kOther };
  std::vector<Start> start(tree.size(), kUndecided);
  Shape shape;
  for (size_t i = 1; i < tree.size(); ++i) {
    const bool is_symbol = table.names.Same(entry.symbol, tree[i].name);
    start[i] = start[tree[i].parent];
    if (start[i] == kUndecided && is_symbol) start[i] = kSymbol;
    if (start[i] == kUndecided && tree[i].name != kHidden && !table.names.IsInlined(tree[i].name))
      start[i] = kOther;
    shape.other_root |= start[i] == kOther;
    shape.inlined_root |= tree[i].parent == 0 && table.names.IsInlined(tree[i].name);
    shape.valued_own_root |= is_symbol && tree[i].parent == 0 && tree[i].kind == Node::kValued;
    if (!IsLeaf(tree, i)) continue;
    shape.ends_in_symbol |= ends_in_symbol[i] && start[i] == kOther;
    shape.ends_elsewhere |= !ends_in_symbol[i];
    shape.leaves_symbol |= !ends_in_symbol[i] && start[i] == kSymbol;
  }
  return shape;
}

// In a light row, Children and Self may print alike although it has callees.
bool MayHaveCallees(const PrintedTable& table, const PrintedEntry& entry) {
  const Figures& figures = entry.figures[0];
  return table.has_children() &&
         (figures.children > figures.self + 2 * kRounding || figures.self < kLightestLeaf);
}

// For a row of which some chains start with another function. That is usual in caller order. In
// callee order it happens to the samples of a precise event whose interrupt came late (skid), or
// when the author of a paste has removed the first line of the tree.
int VoteByOtherRoots(const PrintedTable& table, const PrintedEntry& entry, const Shape& shape) {
  const Node& heaviest = entry.tree[1];
  const bool symbol_leads = shape.leaves_symbol && table.names.Same(entry.symbol, heaviest.name);
  if (!MayHaveCallees(table, entry)) return symbol_leads ? -1 : shape.ends_in_symbol ? 1 : 0;
  // In caller order, the root that is the symbol has only the weight of the callees.
  const Figures& figures = entry.figures[0];
  const bool has_self_too = table.percent_values && figures.self > kUnprunableSelf &&
                            heaviest.value <= figures.children &&
                            heaviest.value > figures.children - figures.self / 2;
  return symbol_leads && has_self_too && !shape.ends_in_symbol ? -1 : 1;
}

// Votes by the place of the row's own symbol. In callee order, chains start with the symbol.
int VoteBySymbol(const PrintedTable& table, const PrintedEntry& entry, bool may_omit) {
  const Shape shape = ShapeOf(table, entry);
  if (shape.other_root && !may_omit) return VoteByOtherRoots(table, entry, shape);
  if (shape.ends_in_symbol && !shape.ends_elsewhere) return 1;
  const Figures& figures = entry.figures[0];
  if (!MayHaveCallees(table, entry)) return shape.ends_elsewhere && !shape.ends_in_symbol ? -1 : 0;
  if (shape.ends_in_symbol && figures.self > 0) return 1;
  if (shape.inlined_root) return 0;
  // In caller order, the samples that end in the symbol are kept apart from those that pass it.
  if (shape.valued_own_root && table.layout != Layout::kChains && !may_omit) return 1;
  const bool carries_all = entry.tree[1].kind != Node::kValued && table.layout != Layout::kChains;
  if (carries_all && figures.self > kUnprunableSelf) return -1;
  // A function that has callees and no callers: the entry of a thread.
  return entry.tree.size() == 2 && !entry.tree[1].folded && !may_omit &&
                 figures.children > kUnprunableChildren
             ? -1
             : 0;
}

bool SymbolLeads(const PrintedTable& table) {
  const auto& columns = table.header.columns;
  const auto key = std::find_if(columns.begin(), columns.end(),
                                [](const Column& column) { return !IsNumber(column.role); });
  return table.layout == Layout::kGraph && key != columns.end() && key->role == Role::kSymbol &&
         !table.header.hierarchy && !table.header.written_by_profconv;
}

}  // namespace

bool IsEntryPoint(absl::string_view name) {
  const int depth = DepthOfLandmark(absl::StripSuffix(name, ".abi0"));
  return depth > 0 && depth < kProgram;
}

Style InferStyle(const PrintedTable& table, GraphOptions options, Diagnostics& diagnostics) {
  Style style;
  if (table.layout == Layout::kNone || table.header.written_by_profconv) return style;
  const bool may_omit = SymbolLeads(table);
  int mode = 0;
  int order = 0;
  int omitted = 0;
  bool has_calls = false;
  for (const PrintedEntry& entry : table.entries) {
    if (entry.tree.empty()) continue;
    has_calls |= entry.tree.size() > 2 || may_omit;
    if (table.percent_values && table.layout != Layout::kChains) mode += VoteOnMode(table, entry);
    if (table.has_symbols) order += VoteBySymbol(table, entry, may_omit);
  }
  style.fractal =
      table.percent_values && table.layout != Layout::kChains &&
      (options.mode == GraphMode::kAuto ? mode > 0 : options.mode == GraphMode::kFractal);

  if (order == 0) order = VoteByLandmarks(table);
  if (options.order != GraphOrder::kAuto) {
    style.caller_first = options.order == GraphOrder::kCaller;
  } else if (order != 0) {
    style.caller_first = order > 0;
  } else {
    // Fractal and callee order were perf's defaults together. Since then, Children implies caller
    // order.
    const auto has_other_root = [&](const PrintedEntry& entry) {
      return table.has_symbols && !may_omit && ShapeOf(table, entry).other_root;
    };
    style.caller_first =
        !style.fractal && (table.has_children() || table.rowless ||
                           std::any_of(table.entries.begin(), table.entries.end(), has_other_root));
    if (has_calls) {
      diagnostics.Report(Code::kGuessedStructure,
                         style.caller_first ? "nothing shows the order of the call chains; took "
                                              "them to start at the caller, see --graph-order"
                                            : "nothing shows the order of the call chains; took "
                                              "them to start at the callee, see --graph-order",
                         table.line);
    }
  }

  // With -F, perf keeps the first frame. Trees that should start with their row's symbol show
  // whether it did.
  for (const PrintedEntry& entry : table.entries) {
    if (!may_omit || entry.tree.empty() || (style.caller_first && entry.figures[0].self > 0))
      continue;
    omitted += ShapeOf(table, entry).other_root ? 1 : -1;
  }
  style.first_omitted = may_omit && omitted >= 0;
  return style;
}

}  // namespace profconv::perf_report
