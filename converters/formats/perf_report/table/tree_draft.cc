#include "converters/formats/perf_report/table/tree_draft.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/words.h"
#include "profconv/ir.pb.h"

namespace profconv::perf_report {
namespace {

// Whether the name at the very end of an input is likely to be cut short. With Children most names
// repeat, so a new name that is the beginning of an earlier one is probably that one.
bool MayBeCut(const PrintedTable& table, absl::string_view name) {
  if (name.empty() || name[0] == '-' || (IsDigit(name[0]) && name[0] != '0')) return true;
  bool begins_other = false;
  for (NameId id = 0; id < table.names.size() && table.has_children(); ++id) {
    if (table.names[id].text == absl::StripSuffix(name, " (inlined)")) return false;
    begins_other |= absl::StartsWith(table.names[id].text, name.substr(0, name.rfind(" (")));
  }
  return begins_other;
}

}  // namespace

void TreeDraft::Start(const TableLine& row, char row_marker) {
  marker = row_marker;
  layout = marker != 0 ? Layout::kInteractive : Layout::kNone;
  indent = IndentOf(row.text);
  indented = interrupted = after_interruption = false;
  skipped = 0;
  tree.assign(1, Node{});
  places.assign(1, Place{.line = row.number});
}

bool TreeDraft::IsBareFrame(const TableLine& line, const TreeLine& parsed) const {
  if (indented) return parsed.column >= places[1].column;
  return (!line.after_blank || double_spaced) && IsFrameLike(parsed.name);
}

bool TreeDraft::IsWrappedFrame(const TableLine& line, const TreeLine& parsed) const {
  constexpr size_t kNarrowestMail = 64;
  constexpr size_t kLongestWord = 20;   // Of prose.
  constexpr size_t kWidthOfValue = 11;  // A frame stands this far to the right of "|--9.26%--".
  return indented && parsed.column <= 1 && IsFrameLike(parsed.name) &&
         !absl::StrContains(parsed.name, "://") &&
         places.back().column + kWidthOfValue + parsed.name.size() > kNarrowestMail &&
         (line.in_wrapped_text || parsed.name.size() > kLongestWord);
}

void TreeDraft::AddNode(const TableLine& line, const TreeLine& parsed, uint32_t parent) {
  if (line.unterminated && parsed.name.end() == line.text.end() && MayBeCut(table, parsed.name)) {
    diagnostics.Report(Code::kDamagedRecord, "skipped a frame, since the input may end inside it",
                       line.number, parsed.name);
    return Interrupt();
  }
  const NameId name = table.names.Intern(parsed.name);
  if (line.clipped || (parsed.name.size() == kLongestTreeName && !table.header.written_by_profconv))
    table.names[name].marks |= ir::CLIPPED;
  if (parsed.value.has_value()) table.percent_values = parsed.value->percent;
  tree.push_back({parent, name, parsed.value.value_or(Value{}).number,
                  parsed.value ? Node::kValued : Node::kRun, parsed.marker == '+'});
  places.push_back(
      {line.number, parsed.column, parsed.bars, parsed.kind, parsed.last, parsed.marker});
}

}  // namespace profconv::perf_report
