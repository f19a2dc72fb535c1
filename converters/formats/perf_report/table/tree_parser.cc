#include "converters/formats/perf_report/table/tree_parser.h"

#include "absl/strings/str_cat.h"
#include "converters/base/status.h"

namespace profconv::perf_report {

void TreeParser::Start(const TableLine& row, char marker) {
  draft_.Start(row, marker);
  chains_.StartRow();
}

bool TreeParser::IsDeep(absl::string_view line) const {
  if (draft_.tree.empty() || draft_.table.header.hierarchy || draft_.marker == '+') return false;
  if (draft_.layout == Layout::kInteractive) return interactive_.IsDeep(line);
  return draft_.layout == Layout::kGraph && graph_.IsDeep(line);
}

bool TreeParser::IsMarked(absl::string_view line) const {
  if (draft_.tree.empty()) return false;
  if (draft_.layout == Layout::kInteractive) return interactive_.IsMarked(line);
  return (draft_.layout != Layout::kChains && graph_.IsMarked(line)) ||
         (draft_.layout != Layout::kGraph && chains_.IsMarked(line));
}

bool TreeParser::IsIndentedAsFrame(absl::string_view line) const {
  const TreeLine parsed = ParseGraphLine(line);
  return !draft_.tree.empty() && draft_.marker != '+' &&
         parsed.column >= draft_.indent + kTreeIndent &&
         (parsed.bars > 0 || IsFrameLike(ParseInteractiveLine(parsed.name).name));
}

bool TreeParser::Add(const TableLine& line) {
  if (draft_.tree.empty()) return false;
  if (draft_.layout == Layout::kInteractive) return interactive_.Add(line);
  return (draft_.layout != Layout::kChains && graph_.Add(line)) ||
         (draft_.layout != Layout::kGraph && chains_.Add(line));
}

void TreeParser::Interrupt() {
  draft_.Interrupt();
  chains_.EndChain();
}

// Only the nodes on the path to the last line can have branches after the end of a paste.
void TreeParser::MarkMissingBranches(bool damaged) {
  Tree& tree = draft_.tree;
  const bool is_cut =
      draft_.after_interruption || damaged || draft_.places[tree.size() - 1].marker == '-';
  tree.back().folded |= is_cut;
  for (size_t node = tree.size() - 1; node > 0; node = tree[node].parent) {
    // In a graph, "|--" promises a later sibling. The interactive view does not say.
    const Place& place = draft_.places[node];
    const bool sibling_follows =
        draft_.layout == Layout::kGraph
            ? place.kind == TreeLine::kBranch && !place.last
            : draft_.layout == Layout::kInteractive && is_cut && tree[node].kind == Node::kValued;
    tree[tree[node].parent].folded |= sibling_follows;
  }
}

void TreeParser::Finish(PrintedEntry& entry) {
  if (draft_.tree.size() > 1) {
    const Nesting nesting = draft_.layout == Layout::kChains  ? Nesting{draft_.tree.size()}
                            : draft_.layout == Layout::kGraph ? graph_.Nest()
                                                              : interactive_.Nest(entry.figures[0]);
    Diagnostics& diagnostics = draft_.diagnostics;
    diagnostics.Report(Code::kGuessedStructure,
                       "the tree has lost its indentation, and a row has several possible callers; "
                       "chose the deepest",
                       entry.line, {}, nesting.guessed);
    diagnostics.Report(Code::kSkippedLines,
                       "skipped a line of a tree, since lines above it are missing", entry.line, {},
                       draft_.skipped);
    if (!nesting.fault.empty()) {
      const int64_t line = draft_.places[nesting.good].line;
      diagnostics.Report(Code::kDamagedRecord,
                         absl::StrCat("skipped the rest of a tree, since ", nesting.fault), line,
                         draft_.table.names[draft_.tree[nesting.good].name].text);
      first_damage_.Update(InputError(line, nesting.fault));
      draft_.tree.resize(nesting.good);
    }
    MarkMissingBranches(!nesting.fault.empty());
    draft_.table.layout = draft_.layout;
    if (draft_.tree.size() > 1) entry.tree = draft_.tree;
  }
  draft_.tree.clear();
}

}  // namespace profconv::perf_report
