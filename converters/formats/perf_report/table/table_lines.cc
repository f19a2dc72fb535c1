#include "converters/formats/perf_report/table/table_lines.h"

#include "absl/strings/match.h"
#include "converters/formats/perf_report/syntax/columns.h"
#include "converters/formats/perf_report/syntax/row.h"
#include "converters/formats/perf_report/syntax/tree_line.h"
#include "converters/text/gap.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// Whether a line visibly begins a row, a line of a tree or of a header, or the next command.
bool StartsRecord(absl::string_view line) {
  bool clipped = false;
  line = WithoutScrollBar(line, clipped);
  if (line.empty() || line[0] == '|' || line[0] == '#' || absl::StartsWith(line, "--")) return true;
  // "-  -" is the end of a row with IPC columns.
  if (absl::StartsWith(line, "+ ") || absl::StartsWith(line, "- ")) return LastWord(line) != "-";
  const bool is_folded_chain = IsDigits(FirstWord(line)) && absl::StrContains(line, ';');
  return StartsLikeRow(line) || is_folded_chain || IsOpening(line) || IsBoundary(line) ||
         IsEllipsis(line);
}

// Mail starts the rest of a line at the margin, where perf prints little but records. An editor may
// indent the rest of a row, but less than a tree.
bool MayBeRest(absl::string_view line) {
  if (line.empty() || absl::StartsWith(line, "            ")) return false;
  const absl::string_view text = TrimLeft(line);
  return (IndentOf(line) < kTreeIndent || FindLevel(FirstWord(text)) == 0) && !StartsRecord(text);
}

// "- 9.26% name"
bool IsViewBranch(absl::string_view line) {
  const TreeLine parsed = ParseInteractiveLine(line);
  bool clipped = false;
  return parsed.value.has_value() && parsed.value->percent &&
         FindLevel(parsed.name) == parsed.name.npos &&
         IsFrameLike(WithoutScrollBar(parsed.name, clipped));
}

bool IsWholeRow(absl::string_view line, const Header& header) {
  bool clipped = false;
  line = WithoutScrollBar(line, clipped);
  if (header.columns.empty()) return IsBareRow(line) && !ParseSymbol(line).name.empty();
  const std::optional<Row> row = ParseRow(line, header);
  return row.has_value() && HasAllKeys(*row, header);
}

}  // namespace

TableLines::TableLines() : unwrapper_(StartsRecord) {}

TableLine TableLines::Current(LineReader& lines, const Header& header) {
  UnwrappedLine line = unwrapper_.Current(lines);
  if (!line.text.empty() && MayBeRest(lines.Text(line.count))) {
    if (StartsLikeRow(line.text)) {
      JoinRow(lines, header, line);
    } else if (header.columns.empty()) {
      JoinHeader(lines, line);
    }
    JoinName(lines, line);
  }
  count_ = line.count;
  TableLine result{.number = lines.Peek()->number,
                   .unterminated = lines.Peek(count_ - 1)->unterminated};
  result.text = WithoutScrollBar(line.text, result.clipped);
  if (absl::StartsWith(result.text, "- ") || absl::StartsWith(result.text, "+ "))
    result.text = WithoutCutLevel(result.text);
  is_wrapped_ |= line.count > 1;
  result.in_wrapped_text = is_wrapped_;
  // The rest of this name is lost or damaged: a line that starts "> >" looks like quoted mail.
  const bool lacks_end =
      is_wrapped_ && HasOpenBracket(line.text) && !absl::StrContains(line.text, "operator");
  result.clipped |= line.cut || lacks_end;
  return result;
}

void TableLines::JoinHeader(LineReader& lines, UnwrappedLine& line) {
  if (IsOpening(line.text) || absl::StrContains(line.text, "Event count")) {
    const auto is_whole = [](absl::string_view text) {
      Header header;
      ParseHeaderLine(text, header);
      return header.refresh ? absl::EndsWith(text, ")") : header.event_count.has_value();
    };
    if (!is_whole(line.text)) unwrapper_.Complete(lines, line, is_whole);
    return;
  }
  const auto any = [](absl::string_view /*text*/) { return true; };
  while (IsTitles(line.text) && ContinuesTitles(line.text, lines.Text(line.count))) {
    if (!unwrapper_.Complete(lines, line, any)) break;
  }
}

void TableLines::JoinRow(LineReader& lines, const Header& header, UnwrappedLine& line) {
  // Only a symbol shows that a row is whole. perf top had no trees while its symbols had no "[.]".
  const bool has_proof =
      header.columns.empty() ||
      (header.Has(Role::kSymbol) && (!header.bare_symbols || header.columns[0].title == "samples"));
  if (!has_proof || IsWholeRow(line.text, header)) return;
  unwrapper_.Complete(lines, line,
                      [&](absl::string_view text) { return IsWholeRow(text, header); });
}

void TableLines::JoinName(LineReader& lines, UnwrappedLine& line) {
  // In a paste that has lost its padding, the next frame stands at the margin too.
  if (!absl::StrContains(line.text, "   ")) return;
  const absl::string_view next = lines.Text(line.count);
  if (next.empty() || IsBlank(next[0])) return;
  const auto is_closed = [](absl::string_view text) { return !HasOpenBracket(text); };
  const bool is_of_graph = absl::StrContains("|-", TrimLeft(line.text)[0]);
  // perf follows a line of bars with a branch, never with a frame.
  const absl::string_view view_name = ParseInteractiveLine(line.text).name;
  const bool is_nameless_branch =
      view_name == "+" || view_name == "-" || (IndentOf(line.text) > 0 && ParsePercent(view_name));
  if (((is_of_graph && ParseGraphLine(line.text).name.empty()) || is_nameless_branch) &&
      IsFrameLike(FirstWord(next)) && (IsFrameLike(next) || HasOpenBracket(next))) {
    unwrapper_.Complete(lines, line, is_closed, "  ");
  } else if (HasOpenBracket(line.text) || next == "(inlined)" ||
             LastWord(line.text) == "operator") {
    unwrapper_.Complete(lines, line, is_closed);
  }
}

bool IsBareRow(absl::string_view line) {
  Header header;
  return InferColumns(line, header);
}

bool StartsCutRow(LineReader& lines) {
  Header header;
  bool clipped = false;
  if (!InferCutColumns(WithoutScrollBar(lines.Text(), clipped), header)) return false;
  // Folded rows may come first, and then frames without a value.
  constexpr size_t kLinesBeforeBranch = 16;
  for (size_t ahead = 1; ahead <= kLinesBeforeBranch; ++ahead) {
    const absl::string_view line = WithoutScrollBar(lines.Text(ahead), clipped);
    const bool is_in_tree = IndentOf(line) > IndentOf(lines.Text());
    if (is_in_tree && IsViewBranch(line)) return true;
    if (!is_in_tree && !InferCutColumns(line, header)) break;
  }
  return false;
}

bool StartsBareTree(LineReader& lines) {
  const auto is_branch = [&](size_t ahead) {
    return ParseGraphLine(lines.Text(ahead)).kind == TreeLine::kBranch;
  };
  const absl::string_view line = TrimLeft(lines.Text());
  if (absl::StartsWith(line, "- "))
    return IsViewBranch(lines.Text(0)) && IsViewBranch(lines.Text(1)) &&
           IsViewBranch(lines.Text(2)) && absl::StrContains(FirstWord(line.substr(2)), '.');
  if (line[0] != '|' && line[0] != '-') return false;
  const TreeLine first = ParseGraphLine(line);
  if (first.kind == TreeLine::kBranch)
    return first.bars == 0 && first.value->percent && !lines.Text(1).empty();
  if (first.kind != TreeLine::kRoot || !IsFrameLike(first.name)) return false;
  constexpr size_t kLongestRun = 32;
  for (size_t ahead = 1; ahead < kLongestRun && !lines.Text(ahead).empty(); ++ahead) {
    if (is_branch(ahead)) return true;
  }
  return false;
}

}  // namespace profconv::perf_report
