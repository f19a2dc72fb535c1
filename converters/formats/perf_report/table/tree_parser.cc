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
  return draft_.layout == Layout::kInteractive ? interactive_.IsMarked(line)
                                               : graph_.IsMarked(line);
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
    // What was cut off may have been below the last row.
    if (draft_.after_interruption || !nesting.fault.empty() ||
        draft_.places[draft_.tree.size() - 1].marker == '-')
      draft_.tree.back().folded = true;
    draft_.table.layout = draft_.layout;
    if (draft_.tree.size() > 1) entry.tree = draft_.tree;
  }
  draft_.tree.clear();
}

}  // namespace profconv::perf_report
