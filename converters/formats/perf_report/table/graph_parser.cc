#include <algorithm>

#include "absl/strings/match.h"
#include "converters/formats/perf_report/table/layout_parsers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {

bool GraphParser::IsDeep(absl::string_view line) const {
  // About one level of a graph. No row is indented that much more than another.
  constexpr size_t kDeepIndent = 10;
  return draft_.indented && IndentOf(line) >= draft_.indent + kDeepIndent;
}

bool GraphParser::IsMarked(absl::string_view line) const {
  const TreeLine parsed = ParseGraphLine(line);
  if (parsed.kind == TreeLine::kBranch) return true;
  // The first lines of a tree are known by their indentation.
  const bool is_indented = IndentOf(line) >= draft_.indent + kTreeIndent;
  return parsed.kind == TreeLine::kSpacer
             ? draft_.layout == Layout::kGraph || is_indented
             : parsed.kind == TreeLine::kRoot && is_indented && draft_.tree.size() == 1;
}

bool GraphParser::IsOutermostBranch(const TreeLine& parsed) const {
  const auto first =
      std::find_if(draft_.places.begin(), draft_.places.end(),
                   [](const Place& place) { return place.kind == TreeLine::kBranch; });
  return draft_.indented && parsed.kind == TreeLine::kBranch && first != draft_.places.end() &&
         first->column == parsed.column;
}

bool GraphParser::Add(const TableLine& line) {
  TreeLine parsed = ParseGraphLine(line.text);
  if (parsed.kind == TreeLine::kFrame) {
    if (draft_.tree.size() == 1 || (parsed.bars == 0 && !draft_.IsBareFrame(line, parsed) &&
                                    !draft_.IsWrappedFrame(line, parsed)))
      return false;
  } else if (parsed.kind == TreeLine::kRoot && draft_.layout == Layout::kNone &&
             !IsFrameLike(parsed.name)) {
    return false;  // "--- Original message ---"
  } else if (draft_.layout == Layout::kNone) {
    draft_.layout = Layout::kGraph;
    const size_t further_in =
        draft_.table.header.hierarchy && draft_.indent > kTreeIndent ? 0 : kTreeIndent;
    draft_.indented = IndentOf(line.text) >= draft_.indent + further_in ||
                      (draft_.table.rowless && absl::StrContains(line.text, "  "));
  } else {
    draft_.double_spaced |= line.after_blank && !draft_.interrupted;
  }
  if (parsed.squeezed) draft_.indented = false;
  if (parsed.kind == TreeLine::kSpacer ||
      (parsed.kind == TreeLine::kFrame && IsEllipsis(parsed.name))) {
    if (parsed.kind != TreeLine::kSpacer) draft_.Interrupt();
    announced_column_ = std::max(announced_column_, parsed.column);
    return true;
  }
  // Mail moves a branch to the margin if its name does not fit.
  if (draft_.indented && parsed.kind == TreeLine::kBranch && parsed.column <= 1) {
    if (announced_column_ > kTreeIndent) {
      parsed.column = announced_column_;
    } else if (draft_.tree.size() > 1 && draft_.places[1].column > kTreeIndent) {
      draft_.Interrupt();
    }
  }
  announced_column_ = 0;
  if (draft_.after_interruption && !IsOutermostBranch(parsed)) {
    ++draft_.skipped;
    return true;
  }
  draft_.after_interruption = false;
  draft_.AddNode(line, parsed);
  return true;
}

Nesting GraphParser::Nest() {
  return (draft_.indented ? NestByColumns : NestByBars)(draft_.places, draft_.tree);
}

}  // namespace profconv::perf_report
