#include "converters/formats/perf_report/table/table_parser.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

// The symbol, or else the key that says most about where in the code the weight is.
size_t FrameColumn(const Header& header) {
  const auto merit = [](const Column& column) {
    if (column.role == Role::kSymbol) return 5;
    if (column.title == "Source:Line" || column.title == "Trace output") return 4;
    if (column.title == "Source File") return 3;
    return column.role == Role::kBinary ? 2 : IsNumber(column.role) ? 0 : 1;
  };
  size_t best = 0;
  for (size_t i = 1; i < header.columns.size(); ++i) {
    const int gain = merit(header.columns[i]) - merit(header.columns[best]);
    if (gain > 0 || (gain == 0 && header.columns[i].role != Role::kSymbol)) best = i;
  }
  return best;
}

void SetLabel(absl::string_view key, absl::string_view text, PrintedEntry& entry) {
  const auto has_key = [&](const auto& label) { return label.first == key; };
  std::erase_if(entry.keys.labels, has_key);
  if (!text.empty()) entry.keys.labels.emplace_back(key, text);
}

// "12:my worker", or before 3.15 "my worker: 12".
void SetThread(absl::string_view cell, const Column& column, PrintedEntry& entry) {
  const bool id_first = column.title != "Command: Pid";
  const size_t colon = id_first ? cell.find(':') : cell.rfind(':');
  if (colon == cell.npos) return SetLabel(kCommLabel, cell, entry);
  const absl::string_view before = Trim(cell.substr(0, colon));
  const absl::string_view after = Trim(cell.substr(colon + 1));
  SetLabel(kCommLabel, id_first ? after : before, entry);
  SetLabel(column.title == "Tgid:Command" ? kPidLabel : kTidLabel, id_first ? before : after,
           entry);
}

void SetKey(absl::string_view cell, const Column& column, PrintedEntry& entry) {
  if (cell.empty() || cell == "-") return;
  if (column.role == Role::kComm) {
    SetLabel(kCommLabel, cell, entry);
  } else if (column.role == Role::kThread) {
    SetThread(cell, column, entry);
  } else if (column.role == Role::kCpu) {
    if (const std::optional<int64_t> cpu = ParseCount(cell))
      SetLabel(kCpuLabel, absl::StrCat(*cpu), entry);
  } else if (column.role == Role::kBinary) {
    entry.keys.binary = std::string(cell);
  } else if (!IsNumber(column.role)) {
    const std::string key = absl::StrReplaceAll(absl::AsciiStrToLower(column.title),
                                                {{" ", "_"}, {":", "_"}, {"[", ""}, {"]", ""}});
    SetLabel(key, column.role == Role::kOtherSymbol ? ParseSymbol(cell).name : cell, entry);
  }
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

// Without titles, a single key before the symbol is taken for the binary. If a kernel symbol has a
// key there that cannot be a kernel binary, the column is the command.
void MoveCommandsFromBinaries(PrintedTable& table) {
  if (!table.header.inferred || table.header.Has(Role::kComm)) return;
  const auto is_no_binary = [](const PrintedEntry& entry) {
    return entry.keys.kernel && !entry.keys.binary.empty() && entry.keys.binary[0] != '[' &&
           !absl::StrContains(entry.keys.binary, "vmlinux") &&
           !absl::StrContains(entry.keys.binary, ".ko");
  };
  if (std::none_of(table.entries.begin(), table.entries.end(), is_no_binary)) return;
  for (PrintedEntry& entry : table.entries)
    SetLabel(kCommLabel, std::exchange(entry.keys.binary, ""), entry);
}

}  // namespace

bool StartsBareTree(LineReader& lines) {
  const auto is_branch = [&](size_t ahead) {
    return ParseGraphLine(lines.Text(ahead)).kind == TreeLine::kBranch;
  };
  const auto is_view_row = [&](size_t ahead) {
    const TreeLine parsed = ParseInteractiveLine(lines.Text(ahead));
    bool clipped = false;
    return parsed.value.has_value() && parsed.value->percent &&
           FindLevel(parsed.name) == parsed.name.npos &&
           IsFrameLike(WithoutScrollBar(parsed.name, clipped));
  };
  const absl::string_view line = TrimLeft(lines.Text());
  if (absl::StartsWith(line, "- "))
    return is_view_row(0) && is_view_row(1) && is_view_row(2) &&
           absl::StrContains(FirstWord(line.substr(2)), '.');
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
  bool after_blank = false;
  for (const Line* next = nullptr; status_.ok() && (next = lines.Peek()) != nullptr;
       lines.Advance()) {
    TableLine line{
        .number = next->number, .after_blank = after_blank, .unterminated = next->unterminated};
    line.text = WithoutScrollBar(next->text, line.clipped);
    if (IsOnScreen(line.text)) line.text = WithoutStrayCharacter(line.text);
    after_blank = line.text.empty();
    if (line.text.empty()) continue;
    if (!in_body_) {
      if (IsBoundary(line.text) || (opened_ && IsOpening(line.text))) break;
      if (TakeHeaderLine(line.text)) continue;
      if (table_.header.columns.empty() && !InferHierarchy(lines, table_.header) &&
          StartsBareTree(lines))
        StartBareTree(line);
    }
    if (!TakeBodyLine(line)) break;
  }
  return status_;
}

// Whether a line is of the interactive view, and has nothing after its name.
bool TableParser::IsOnScreen(absl::string_view line) const {
  const std::vector<Column>& columns = table_.header.columns;
  return (trees_.is_interactive() || (!in_body_ && ParseInteractiveLine(line).marker != 0)) &&
         (columns.empty() || columns.back().role == Role::kSymbol);
}

bool TableParser::TakeHeaderLine(absl::string_view line) {
  opened_ |= IsOpening(line);
  if (!ParseHeaderLine(line, table_.header)) return false;
  if (!table_.header.unsupported.empty())
    status_ = InputError(table_.line, table_.header.unsupported);
  return true;
}

std::optional<Row> TableParser::AsRow(absl::string_view line) const {
  if (table_.rowless) return std::nullopt;
  std::optional<Row> row = ParseRow(line, table_.header);
  if (!row.has_value() || !in_body_) return row;
  if (hierarchy_.has_value()) return hierarchy_->Takes(*row, IndentOf(line)) ? row : std::nullopt;
  // With no symbol, a row looks like a folded chain.
  const bool is_chain = !table_.header.Has(Role::kSymbol) && table_.header.separator == 0 &&
                        IsDigit(line[0]) &&
                        (absl::StrContains(line, ';') || table_.layout == Layout::kChains) &&
                        !absl::StrContains(line, "  ");
  return is_chain ? std::nullopt : row;
}

bool TableParser::TakeBodyLine(const TableLine& line) {
  if (table_.header.columns.empty() && !table_.rowless && !InferColumns(line.text, table_.header))
    return false;
  TableLine marked = line;
  marked.clipped |= ReachesEdge(line.text);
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
  if (IsEllipsis(line.text)) {
    trees_.Interrupt();
    return true;
  }
  return trees_.Add(marked);
}

// With no scroll bar in the paste, the edge of the window shows only in lines of equal, great
// length.
bool TableParser::ReachesEdge(absl::string_view line) {
  constexpr size_t kNarrowestWindow = 78;
  const bool as_wide = line.size() == widest_;
  widest_ = std::max(widest_, line.size());
  if (line.size() < std::max(widest_, kNarrowestWindow)) return false;
  const auto unclosed = [&](char open, char close) {
    return std::count(line.begin(), line.end(), open) > std::count(line.begin(), line.end(), close);
  };
  const bool interactive =
      table_.layout == Layout::kInteractive ||
      (table_.layout == Layout::kNone && ParseInteractiveLine(line).marker != 0);
  return interactive && (as_wide || unclosed('(', ')') || unclosed('<', '>'));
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
  SetKeys(row, line.clipped, entry);
  if (HasRunTogether(table_.names[entry.symbol].text) && !table_.header.written_by_profconv &&
      table_.has_symbols) {
    status_ = InputError(line.number, "several rows stand on this line; their line ends were lost");
  }
  trees_.Start(line, row.marker);
}

void TableParser::SetKeys(const Row& row, bool clipped, PrintedEntry& entry) {
  const Header& header = table_.header;
  SetLabel(kCommLabel, header.comm, entry);
  for (size_t i = 0; i < row.cells.size(); ++i) {
    if (header.columns[i].role != Role::kSymbol) SetKey(row.cells[i], header.columns[i], entry);
  }
  const absl::string_view cell = row.cells[frame_column_];
  if (!header.Has(Role::kSymbol)) {
    entry.symbol = table_.names.Intern(header.symbol.empty() ? cell : header.symbol);
    return;
  }
  const Symbol symbol = ParseSymbol(cell);
  // Before 3.4 an address had no "0x", and was padded instead.
  const bool bare_address = IsHex(symbol.name) &&
                            (IsDigit(symbol.name[0]) || absl::StrContains(cell, "  ")) &&
                            !header.written_by_profconv;
  entry.symbol = cell.empty() ? kHidden
                              : table_.names.Intern(bare_address && symbol.name != "0"
                                                        ? absl::StrCat("0x", symbol.name)
                                                        : symbol.name);
  entry.keys.kernel = symbol.kernel;
  if (clipped && frame_column_ + 1 == row.cells.size())
    table_.names[entry.symbol].marks |= ir::CLIPPED;
}

void TableParser::FinishEntry() {
  if (!table_.entries.empty()) trees_.Finish(table_.entries.back());
}

bool TableParser::ResumesAt(absl::string_view line) const {
  bool clipped = false;
  line = WithoutScrollBar(line, clipped);
  if (line.empty()) return false;
  if (!in_body_) {
    Header unused = table_.header;
    return table_.header.columns.empty() ? IsTitles(line) || InferColumns(line, unused)
                                         : AsRow(line).has_value();
  }
  // Rows are sorted by weight, so a heavier row begins another excerpt.
  if (const std::optional<Row> row = AsRow(line); row.has_value() && !table_.entries.empty()) {
    const Figures& last = table_.entries.back().figures[0];
    const Figures& next = row->figures[0];
    return table_.has_symbols &&
           (hierarchy_.has_value() ||
            (table_.has_children() ? next.children <= last.children : next.self <= last.self));
  }
  return trees_.IsMarked(line);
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
