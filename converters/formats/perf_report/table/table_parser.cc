#include "converters/formats/perf_report/table/table_parser.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/formats/perf_report/syntax/columns.h"
#include "converters/formats/perf_report/table/row_keys.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// Prose separates excerpts of different runs. Inside a table of more rows than people paste, other
// text is a message from perf, and equal keys are overloads or static functions of one name.
constexpr size_t kLongestExcerpt = 200;
// How far to look for a row that repeats the keys of an earlier one.
constexpr size_t kLinesOfNextExcerpt = 100;
// The usual window, and the same less a scroll bar and its margin.
constexpr size_t kUsualWindow = 80;
constexpr size_t kNarrowestText = 78;

std::string KeysOf(const Row& row) {
  std::string keys;
  for (const absl::string_view cell : row.cells) absl::StrAppend(&keys, cell, "\n");
  return keys;
}

// "|   |--12.3"
bool IsCutBeforeName(absl::string_view line) {
  const absl::string_view name = ParseGraphLine(line).name;
  return name.empty() || absl::StartsWith(name, "--") || name == "-";
}

// Several rows or tree lines on one line: line ends were lost, or tables stand side by side.
bool HasRunTogether(absl::string_view symbol) {
  if (!absl::StrContains(symbol, '%')) return false;
  if (absl::StrContains(symbol, "%--")) return true;
  while (!symbol.empty()) {
    if (ParsePercent(TakeWord(symbol)).has_value()) return true;
  }
  return false;
}

}  // namespace

TableParser::TableParser(const Gap& gap, int64_t line, const ReadContext& context)
    : context_(context) {
  table_.line = line;
  for (const std::string& comment : gap.comments) ParseHeaderLine(comment, table_.header);
}

absl::Status TableParser::Read(LineReader& lines, const Gap& gap) {
  if (in_body_ && gap.other_lines > 0) {
    context_.diagnostics.Report(Code::kSkippedLines, "skipped a line inside the table",
                                gap.first_number, gap.first, gap.other_lines);
    // A reply between quoted lines is set off by empty lines, and hides nothing. Other text may be
    // a mangled branch.
    if (!gap.has_blank) trees_.Interrupt();
  }
  if (!in_body_ && opened_) {
    for (const std::string& comment : gap.comments) ParseHeaderLine(comment, table_.header);
  }
  bool after_blank = false;
  for (; status_.ok() && lines.Peek() != nullptr; source_.Advance(lines)) {
    TableLine line = source_.Current(lines, table_.header);
    // Mail wraps a scroll bar to a line of its own.
    if (line.text.empty() && !lines.Text().empty()) continue;
    if (IsOnScreen(line.text)) line.text = WithoutStrayCharacter(line.text);
    line.after_blank = std::exchange(after_blank, line.text.empty());
    if (line.text.empty()) continue;
    if (!in_body_) {
      if (IsBoundary(line.text) || (opened_ && IsOpening(line.text))) break;
      if (TakeHeaderLine(line)) continue;
      SettleColumns(lines, line);
    }
    if (StartsAnotherRun(lines, line) || !TakeBodyLine(line)) break;
  }
  return status_;
}

// Whether a line is of the interactive view, and has nothing after its name.
bool TableParser::IsOnScreen(absl::string_view line) const {
  const std::vector<Column>& columns = table_.header.columns;
  return (trees_.is_interactive() || (!in_body_ && ParseInteractiveLine(line).marker != 0)) &&
         (columns.empty() || columns.back().role == Role::kSymbol);
}

void TableParser::SettleColumns(LineReader& lines, const TableLine& line) {
  Header& header = table_.header;
  if (!header.columns.empty()) {
    AdaptColumns(line.text, header);
  } else if (StartsCutRow(lines)) {
    InferCutColumns(line.text, header);
  } else if (!InferHierarchy(lines, header) && StartsBareTree(lines)) {
    StartBareTree(line);
  }
}

bool TableParser::TakeHeaderLine(const TableLine& line) {
  opened_ |= IsOpening(line.text);
  if (!ParseHeaderLine(line.text, table_.header)) return false;
  const bool ends_in_count =
      absl::StrContains(line.text, kEventCount) &&
      absl::EndsWith(line.text, absl::StrCat(" ", table_.header.event_count.value_or(-1)));
  if (ends_in_count && (line.clipped || line.text.size() == kUsualWindow)) {
    context_.diagnostics.Report(Code::kRounded,
                                "the event count reaches the edge of the window; if it lost digits "
                                "there, the shares are right but the weights are too small",
                                line.number);
  }
  if (!table_.header.unsupported.empty())
    status_ = InputError(table_.line, table_.header.unsupported);
  return true;
}

std::optional<Row> TableParser::AsRow(absl::string_view line) const {
  if (table_.rowless) return std::nullopt;
  std::optional<Row> row = ParseRow(line, table_.header);
  if (!row.has_value() || !in_body_) return row;
  if (hierarchy_.has_value()) return hierarchy_->Takes(*row, IndentOf(line)) ? row : std::nullopt;
  // Where symbols have no "[.]", a sentence may start like a row.
  if (table_.header.bare_symbols && !absl::StrContains(TrimLeft(line), "  ") &&
      !IsFrameLike(row->cells[frame_column_]))
    return std::nullopt;
  // With no symbol, a row looks like a folded chain.
  const bool is_chain = (!table_.header.Has(Role::kSymbol) || table_.header.bare_symbols) &&
                        table_.header.separator == 0 && IsDigit(line[0]) &&
                        (absl::StrContains(line, ';') || table_.layout == Layout::kChains) &&
                        !absl::StrContains(line, "  ");
  return is_chain ? std::nullopt : row;
}

bool TableParser::TakeBodyLine(const TableLine& line) {
  if (table_.header.columns.empty() && !table_.rowless && !InferColumns(line.text, table_.header))
    return false;
  TableLine marked = line;
  marked.clipped |= !line.in_wrapped_text && ReachesEdge(line.text);
  if (!trees_.IsDeep(line.text)) {
    if (std::optional<Row> row = AsRow(line.text)) {
      if (!in_body_ && table_.header.hierarchy) hierarchy_.emplace(table_.header);
      in_body_ = true;
      FinishEntry();
      if (hierarchy_.has_value()) row = hierarchy_->Add(*row, IndentOf(line.text));
      if (row.has_value()) AddEntry(*row, marked);
      return true;
    }
    Header unused;
    if (InferColumns(line.text, unused) || IsOpening(line.text) || IsBoundary(line.text)) {
      if (!in_body_ && !table_.header.columns.empty() && !unused.columns.empty()) {
        status_ = InputError(line.number, absl::StrCat("the row does not fit the table's columns: ",
                                                       Quoted(TrimLeft(line.text))));
      }
      return false;
    }
  }
  if (hierarchy_.has_value() && absl::StartsWith(TrimLeft(line.text), "no entry >= ")) return true;
  if (line.clipped && !trees_.is_interactive() && IsCutBeforeName(line.text)) {
    context_.diagnostics.Report(
        Code::kSkippedLines, "skipped a line of a tree that was cut before its name", line.number);
    trees_.Interrupt();
    return true;
  }
  if (line.unterminated && in_body_ && HasOpenBracket(line.text) && !line.clipped &&
      !absl::StrContains(line.text, "operator")) {
    context_.diagnostics.Report(Code::kDamagedRecord,
                                "the input ends inside a name, which is left out", line.number,
                                line.text);
    trees_.Interrupt();
    return true;
  }
  if (IsEllipsis(line.text)) {
    trees_.Interrupt();
    return true;
  }
  return trees_.Add(marked);
}

// With no scroll bar in the paste, the edge of the window shows only in long lines of equal length,
// or in a long name whose brackets are not closed.
bool TableParser::ReachesEdge(absl::string_view line) {
  const bool as_wide = line.size() == widest_;
  widest_ = std::max(widest_, line.size());
  if (line.size() < std::max(widest_, kNarrowestText)) return false;
  const bool interactive =
      table_.layout == Layout::kInteractive ||
      (table_.layout == Layout::kNone && ParseInteractiveLine(line).marker != 0);
  return interactive && (as_wide || HasOpenBracket(line));
}

void TableParser::StartBareTree(const TableLine& line) {
  table_.rowless = in_body_ = true;
  table_.entries.push_back({.line = line.number, .figures = {Figures{}}, .symbol = kHidden});
  trees_.Start(line, ParseInteractiveLine(line.text).marker);
}

void TableParser::AddEntry(const Row& row, const TableLine& line) {
  if (table_.entries.empty()) {
    frame_column_ = FrameColumn(table_.header);
    table_.has_symbols = table_.header.Has(Role::kSymbol) || !table_.header.symbol.empty();
  }
  PrintedEntry& entry =
      table_.entries.emplace_back(PrintedEntry{.line = line.number,
                                               .figures = row.figures,
                                               .keys = {.binary = table_.header.binary},
                                               .folded = row.marker == '+'});
  SetKeys(row, frame_column_, line.clipped, table_, entry);
  self_sum_ += row.figures[0].self;
  if (table_.entries.size() < kLongestExcerpt) row_keys_.insert(KeysOf(row));
  if (HasRunTogether(table_.names[entry.symbol].text) && !table_.header.written_by_profconv &&
      table_.has_symbols) {
    status_ = InputError(line.number, "several rows stand on this line; their line ends were lost");
  }
  trees_.Start(line, row.marker);
}

void TableParser::FinishEntry() {
  if (!table_.entries.empty()) trees_.Finish(table_.entries.back());
}

bool TableParser::IsHeavierThanLast(const Row& row) const {
  const Figures& last = table_.entries.back().figures[0];
  return table_.has_children() ? row.figures[0].children > last.children
                               : row.figures[0].self > last.self;
}

bool TableParser::RepeatsKeys(LineReader& lines) const {
  if (table_.entries.size() >= kLongestExcerpt || hierarchy_.has_value()) return false;
  for (size_t ahead = 0; ahead < kLinesOfNextExcerpt && lines.Peek(ahead) != nullptr; ++ahead) {
    bool clipped = false;
    const absl::string_view line = TrimLeft(WithoutScrollBar(lines.Text(ahead), clipped));
    if (const std::optional<Row> row = AsRow(line)) {
      if (row_keys_.contains(KeysOf(*row))) return true;
    } else if (IsOpening(line) || IsBoundary(line) ||
               (ahead > 0 && lines.Text(ahead - 1).empty() && !line.empty() && IsLetter(line[0]))) {
      break;  // The next paragraph.
    }
  }
  return false;
}

// Two excerpts may have only an empty line between them.
bool TableParser::StartsAnotherRun(LineReader& lines, const TableLine& line) const {
  if (!line.after_blank || table_.entries.empty() || table_.entries.size() >= kLongestExcerpt ||
      !table_.has_symbols)
    return false;
  const std::optional<Row> row = AsRow(line.text);
  return row.has_value() && IsHeavierThanLast(*row) && RepeatsKeys(lines);
}

bool TableParser::ResumesAt(LineReader& lines, const Gap& gap) const {
  bool clipped = false;
  absl::string_view line = WithoutScrollBar(lines.Text(), clipped);
  if (line.empty()) return false;
  TableLines source;
  if (StartsLikeRow(line) && !AsRow(line).has_value())
    line = source.Current(lines, table_.header).text;
  if (!in_body_) {
    return table_.header.columns.empty() ? IsTitles(line) || IsBareRow(line)
                                         : AsRow(line).has_value();
  }
  // A web page's footer has bars between its links. In a tree, a branch follows a bar.
  if (gap.other_lines > 0 && Trim(line) == "|") return trees_.IsMarked(lines.Text(1));
  const std::optional<Row> row = AsRow(line);
  if (!row.has_value() || table_.entries.empty() || trees_.IsDeep(line))
    return trees_.IsMarked(line) ||
           (!gap.has_blank && gap.other_lines > 0 && trees_.IsIndentedAsFrame(line));
  // Without a symbol, only its padding tells a row from a sentence.
  if (!table_.has_symbols && (gap.has_blank || !absl::StrContains(TrimLeft(line), "  ")))
    return false;
  if (hierarchy_.has_value()) return true;
  // Rows are sorted by weight and have distinct keys. Rows that are not belong to another run.
  const bool after_prose =
      gap.other_lines > 0 && (gap.has_blank || absl::StrContains(".:", gap.last.back()));
  return !IsHeavierThanLast(*row) &&
         !(after_prose && (RepeatsKeys(lines) || self_sum_ + row->figures[0].self > 101));
}

absl::StatusOr<PrintedTable> TableParser::Finish() {
  FinishEntry();
  MoveCommandsFromBinaries(table_);
  for (const PrintedEntry& entry : table_.entries) {
    if (table_.header.inferred &&
        entry.figures[0].self > entry.figures[0].children + 2 * kRounding &&
        table_.has_children()) {
      return InputError(entry.line,
                        "the two percentages are not Children and Self; the table's header is "
                        "needed to tell what they are");
    }
  }
  if (table_.rowless) RETURN_IF_ERROR(trees_.first_damage());
  return std::move(table_);
}

}  // namespace profconv::perf_report
