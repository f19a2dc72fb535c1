#include "converters/formats/perf_report/infer/names.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/common/perf/names.h"
#include "converters/formats/perf_report/syntax/tree_line.h"
#include "converters/text/words.h"
#include "profconv/ir.pb.h"

namespace profconv::perf_report {
namespace {

using Renaming = std::vector<NameId>;

void Rename(const Renaming& renaming, PrintedTable& table) {
  for (PrintedEntry& entry : table.entries) {
    entry.symbol = renaming[entry.symbol];
    for (Node& node : entry.tree) node.name = renaming[node.name];
  }
}

Renaming Identity(const Names& names) {
  Renaming renaming(names.size());
  std::iota(renaming.begin(), renaming.end(), 0);
  return renaming;
}

absl::string_view WithoutSource(absl::string_view name) {
  if (!HasSource(name)) return perf::WithoutOffset(name);
  TakeLastWord(name);
  return TrimRight(name);
}

// Names from a JIT can end in " file.js:7" too. So sources are dropped only if that makes some
// frame match a row.
void DropSources(PrintedTable& table) {
  std::vector<bool> is_symbol(table.names.size());
  for (const PrintedEntry& entry : table.entries) is_symbol[entry.symbol] = true;
  bool may_have_sources = false;
  for (NameId id = kHidden + 1; id < table.names.size() && !may_have_sources; ++id)
    may_have_sources = !is_symbol[id] && (table.names[id].marks & ir::UNRESOLVED) == 0 &&
                       WithoutSource(table.names[id].text).size() < table.names[id].text.size();
  if (!may_have_sources) return;
  absl::flat_hash_map<absl::string_view, bool> symbols;
  for (const PrintedEntry& entry : table.entries) symbols[table.names[entry.symbol].text] = true;
  Renaming renaming = Identity(table.names);
  bool has_sources = false;
  for (NameId id = kHidden + 1; id < renaming.size() && !has_sources; ++id) {
    const absl::string_view text = table.names[id].text;
    has_sources = !symbols.contains(text) && symbols.contains(WithoutSource(text));
  }
  if (!has_sources || !table.has_symbols || table.header.written_by_profconv) return;
  for (NameId id = kHidden + 1; id < renaming.size(); ++id) {
    const absl::string_view text = table.names[id].text;
    if (symbols.contains(text)) continue;
    renaming[id] = table.names.Intern(
        absl::StrCat(WithoutSource(text), table.names.IsInlined(id) ? " (inlined)" : ""));
  }
  Rename(renaming, table);
}

// With -t, a row has a dot where its symbol has the separator, but the trees do not.
void RestoreSeparators(PrintedTable& table) {
  const char separator = table.header.separator;
  if (separator == 0) return;
  absl::flat_hash_map<std::string, NameId> dotted;
  for (NameId id = kHidden + 1; id < table.names.size(); ++id) {
    std::string text = table.names[id].text;
    std::replace(text.begin(), text.end(), separator, '.');
    if (text != table.names[id].text) dotted.emplace(std::move(text), id);
  }
  for (PrintedEntry& entry : table.entries) {
    if (const auto it = dotted.find(table.names[entry.symbol].text); it != dotted.end())
      entry.symbol = it->second;
  }
}

// -w and a narrow window cut a row's symbol with no sign, but its tree has it in full.
void CompleteSymbols(PrintedTable& table) {
  for (PrintedEntry& entry : table.entries) {
    const auto is_symbol = [&](const Node& node) {
      return table.names.Same(entry.symbol, node.name);
    };
    if (entry.tree.empty() || !table.has_symbols ||
        std::any_of(entry.tree.begin(), entry.tree.end(), is_symbol))
      continue;
    // The symbol is the first frame in callee order, and ends the first branch in caller order.
    size_t end = 1;
    while (end + 1 < entry.tree.size() && entry.tree[end + 1].parent == end) ++end;
    const bool leads = std::find_if(table.header.columns.begin(), table.header.columns.end(),
                                    [](const Column& column) { return !IsNumber(column.role); })
                           ->role == Role::kSymbol;
    if (leads && table.layout == Layout::kGraph) continue;  // Then perf leaves the first frame out.
    for (const size_t node : {size_t{1}, end}) {
      const NameId name = entry.tree[node].name;
      if (absl::StartsWith(table.names[name].text, table.names[entry.symbol].text)) {
        entry.symbol = name;
        break;
      }
    }
  }
}

// Replaces a clipped name by the longest name that starts with it, if all such names start with one
// another.
void CompleteClipped(PrintedTable& table, Diagnostics& diagnostics) {
  Names& names = table.names;
  const auto is_clipped = [&](NameId id) { return (names[id].marks & ir::CLIPPED) != 0; };
  Renaming sorted = Identity(names);
  if (std::none_of(sorted.begin(), sorted.end(), is_clipped)) return;
  std::sort(sorted.begin(), sorted.end(),
            [&](NameId a, NameId b) { return names[a].text < names[b].text; });
  Renaming renaming = Identity(names);
  size_t after_chain = sorted.size();  // The first name past those that extend the next one.
  for (size_t i = sorted.size(); i-- > 0;) {
    const NameId id = sorted[i];
    const auto extends = [&](size_t at) {
      return at < sorted.size() && absl::StartsWith(names[sorted[at]].text, names[id].text);
    };
    if (!extends(i + 1)) after_chain = i + 1;
    if (!is_clipped(id)) continue;
    if (extends(i + 1) && !extends(after_chain)) renaming[id] = renaming[sorted[i + 1]];
    if (renaming[id] != id) continue;
    const bool by_perf = names[id].text.size() == kLongestTreeName;
    diagnostics.Report(Code::kClippedName,
                       by_perf ? "perf cut a name to 1023 bytes"
                               : "a name reaches the edge of the window, and may be cut",
                       table.line, names[id].text);
    // Cut the rows the same way. A row that matches no frame would be counted a second time.
    for (size_t at = i + 1; by_perf && table.has_children() && extends(at); ++at)
      renaming[sorted[at]] = id;
  }
  Rename(renaming, table);
}

// A narrow window can cut off the whole Symbol column. With Children, the tree of a function that
// has callees and little self time has one root, which is that function.
void RecoverCutSymbols(PrintedTable& table, Diagnostics& diagnostics) {
  if (table.has_symbols || !table.has_children() || table.layout != Layout::kInteractive) return;
  // A table that really is sorted by command or binary has most of its weight in the Self column.
  double self = 0;
  for (const PrintedEntry& entry : table.entries) self += entry.figures[0].self;
  if (2 * self >= table.entries[0].figures[0].children) return;
  const auto lacks_name = [](const PrintedEntry& entry) {
    const auto is_root = [](const Node& node) { return node.parent == 0; };
    return entry.tree.empty() || 2 * entry.figures[0].self >= entry.figures[0].children ||
           std::any_of(entry.tree.begin() + 2, entry.tree.end(), is_root);
  };
  if (std::all_of(table.entries.begin(), table.entries.end(), lacks_name)) return;
  for (const PrintedEntry& entry : table.entries) {
    if (lacks_name(entry))
      diagnostics.Report(Code::kSkippedLines, "skipped a row whose symbol is cut off", entry.line);
  }
  std::erase_if(table.entries, lacks_name);
  for (PrintedEntry& entry : table.entries) entry.symbol = entry.tree[1].name;
  table.has_symbols = true;
}

void DropBranchCounts(PrintedTable& table) {
  if (table.header.written_by_profconv) return;
  Renaming renaming = Identity(table.names);
  bool has_counts = false;
  for (NameId id = kHidden + 1; id < renaming.size(); ++id) {
    const absl::string_view name = WithoutBranchCounts(table.names[id].text);
    if (name.size() == table.names[id].text.size()) continue;
    renaming[id] = table.names.Intern(name);
    has_counts = true;
  }
  if (has_counts) Rename(renaming, table);
}

void DescribeNames(PrintedTable& table) {
  for (const PrintedEntry& entry : table.entries) {
    if (entry.symbol == kHidden) continue;
    Names::Name& name = table.names[entry.symbol];
    const uint32_t kernel = entry.keys.kernel ? ir::KERNEL : 0;
    if (!std::exchange(name.has_row, true)) {
      name.binary = entry.keys.binary;
      name.marks |= kernel;
    } else if (name.binary != entry.keys.binary) {
      name.binary.clear();
      name.marks &= ~ir::KERNEL | kernel;
    }
  }
}

}  // namespace

PrintedTable WithUnifiedNames(PrintedTable table, Diagnostics& diagnostics) {
  RecoverCutSymbols(table, diagnostics);
  RestoreSeparators(table);
  DropBranchCounts(table);
  DropSources(table);
  if (table.header.Has(Role::kSymbol)) CompleteSymbols(table);
  CompleteClipped(table, diagnostics);
  DescribeNames(table);
  return table;
}

}  // namespace profconv::perf_report
