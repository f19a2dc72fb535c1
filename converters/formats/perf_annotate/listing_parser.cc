#include "converters/formats/perf_annotate/listing_parser.h"

#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/common/lines/wrapped_lines.h"
#include "converters/text/words.h"

namespace profconv::perf_annotate {
namespace {

// Source code between two instructions of --stdio2.
constexpr size_t kMaxSourceLines = 4096;
// The same where a paste has lost its indentation, so that source code looks like any other text.
constexpr size_t kMaxUnindentedLines = 64;
// Mail wraps no line that is shorter than this.
constexpr size_t kNarrowestMail = 64;

bool IsStdioLine(absl::string_view line) { return IsRemark(line) || ParseRow(line).has_value(); }

// The line of --stdio at the current place, with what mail has wrapped off it.
JoinedLines JoinStdioLine(LineReader& lines) {
  JoinedLines joined = JoinWrapped(lines, 0, [](absl::string_view so_far, absl::string_view next) {
    return so_far.size() + 1 + FirstWord(next).size() > kNarrowestMail && !IsDigit(next[0]) &&
           !IsStdioLine(next) && !IsElision(next) && !IsBoundary(next) &&
           !ParseTitle(next).has_value();
  });
  if (joined.count == 1 || IsStdioLine(lines.Text(joined.count))) return joined;
  return {std::string(lines.Text())};
}

bool StartsHeading(absl::string_view line, bool has_rows) {
  Title unused;
  return ParseEventLine(line, unused) || ParseTitle(line).has_value() ||
         absl::StartsWith(TrimLeft(line), "Sorted summary for") ||
         (has_rows && IndentOf(line) < kValueWidth && ParseColumnLine(line, unused));
}

}  // namespace

ListingParser::ListingParser(Heading heading, DamageLog& damage, Diagnostics& diagnostics)
    : damage_(damage),
      diagnostics_(diagnostics),
      listing_{.title = std::move(heading.title),
               .bare = heading.bare,
               .summary = std::move(heading.summary)},
      columns_(heading.columns) {}

void ListingParser::Read(LineReader& lines) {
  if (!listing_.bare) {
    while (const size_t size = ReadStdioLine(lines)) lines.Advance(size);
    return;
  }
  while (true) {
    // In the browser, every line has the bar. After a line without it, ResumesAt() decides.
    if (has_bars_ && !HasBar(lines.Text())) return;
    const std::optional<size_t> ahead = has_bars_ ? 0 : FindStdio2Line(lines);
    if (!ahead.has_value()) return;
    for (size_t i = 0; i < *ahead; ++i) PassSourceLine(lines);
    ReadBareLine(*lines.Peek());
    lines.Advance();
  }
}

bool ListingParser::ResumesAt(LineReader& lines) const {
  if (!listing_.bare) return IsStdioLine(lines.Text());
  if (!has_bars_ || !HasBar(lines.Text())) return false;
  const bool has_code = ParseBareLine(lines.Text(), columns_).instruction != Instruction::kNo ||
                        FindEvidence(lines, 0).instructions > 0;
  return has_code && !StartsAnotherExcerpt(lines, 0);
}

// Returns how many lines of the input the line took, or 0 if the current line is not of --stdio.
size_t ListingParser::ReadStdioLine(LineReader& lines) {
  if (!IsStdioLine(lines.Text())) return listing_.rows.empty() && IsRule(lines.Text()) ? 1 : 0;
  const JoinedLines whole = JoinStdioLine(lines);
  if (whole.count > 1) {
    diagnostics_.Report(Code::kRepaired, "joined a wrapped line", lines.Peek(1)->number,
                        lines.Text(1), static_cast<int64_t>(whole.count) - 1);
  }
  if (std::optional<Row> row = ParseRow(whole.text)) {
    AddRow(*std::move(row), *lines.Peek());
  } else {
    ReadRemark(whole.text);
  }
  return whole.count;
}

// Source code can be any text. So a line is known to belong to the listing only if it is indented
// and follows directly, or if an instruction comes after it.
std::optional<size_t> ListingParser::FindStdio2Line(LineReader& lines) {
  size_t strays = 0;
  for (size_t at = 0; at < kMaxSourceLines && lines.Peek(at) != nullptr; ++at) {
    const absl::string_view text = lines.Text(at);
    if (text.empty()) continue;
    if (IsBoundary(text) || StartsHeading(text, !listing_.rows.empty())) break;
    const BareLine line = ParseBareLine(text, columns_);
    const bool has_value = !line.row.values.empty();
    const bool is_code = line.instruction == Instruction::kYes || ParseSymbol(text).has_value();
    lost_indent_ |= is_code && !has_value && !line.has_bar && listing_.rows.empty() &&
                    IndentOf(text) == 0 && !absl::StartsWith(text, "Per");
    const bool starts_bars = line.has_bar && listing_.rows.empty() && strays == 0;
    if (at == 0 && (has_value || is_code || IndentOf(text) >= kValueWidth)) return 0;
    if (is_code || starts_bars || (has_value && line.instruction == Instruction::kMaybe)) {
      if (strays > kMaxStrayLines && !lost_indent_) break;
      const bool after_prose = strays > 0 && !lost_indent_;
      if (after_prose ? StartsAnotherExcerpt(lines, at)
                      : has_value && line.row.in_percent &&
                            percent_ + line.row.values[0] > 100 + SlackOf(listing_.rows.size() + 1))
        break;
      return at;
    }
    if (IsStray(text) && ++strays > kMaxUnindentedLines) break;
  }
  return std::nullopt;
}

// A mail may quote one function twice, before and after a change. The second excerpt shows itself
// by going back in the function, or by taking the sum over 100%.
bool ListingParser::StartsAnotherExcerpt(LineReader& lines, size_t ahead) const {
  double percent = percent_;
  size_t rows = listing_.rows.size();
  for (size_t at = ahead; at < ahead + kMaxSourceLines; ++at) {
    const absl::string_view text = lines.Text(at);
    const BareLine line = ParseBareLine(text, columns_);
    if (!line.has_bar && (has_bars_ || line.instruction == Instruction::kNo)) break;
    if (line.instruction != Instruction::kNo && line.row.address &&
        line.row.address <= last_offset_)
      return true;
    if (line.row.values.empty() || !line.row.in_percent) continue;
    percent += line.row.values[0];
    if (percent > 100 + SlackOf(++rows)) return true;
  }
  return false;
}

// Whether a line that is no instruction stands too far left to be source code.
bool ListingParser::IsStray(absl::string_view text) const {
  return !text.empty() && IndentOf(text) < kValueWidth && !IsElision(text);
}

void ListingParser::PassSourceLine(LineReader& lines) {
  const Line& line = *lines.Peek();
  ReadRemark(line.text);
  if (IsStray(line.text)) {
    if (!lost_indent_) return SkipStrayLines(lines, 1, "a listing", diagnostics_);
    diagnostics_.Report(Code::kOtherText, "passed over a line of source code or other text",
                        line.number, line.text);
  }
  lines.Advance();
}

void ListingParser::ReadBareLine(const Line& line) {
  BareLine parsed = ParseBareLine(line.text, columns_);
  // In source code, a line may start with the operator "|".
  has_bars_ |= parsed.has_bar && (parsed.instruction == Instruction::kYes ||
                                  (listing_.rows.empty() && absl::StrContains(line.text, kBar)));
  if (parsed.instruction != Instruction::kNo && parsed.row.address.has_value())
    last_offset_ = parsed.row.address;
  if (parsed.row.values.empty()) return ReadRemark(line.text);
  if (parsed.row.instruction.empty() && !parsed.has_bar)
    return damage_.SkipRecord(line, "it has a value, but no instruction");
  percent_ += parsed.row.values[0];
  AddRow(std::move(parsed.row), line);
}

void ListingParser::ReadRemark(absl::string_view line) {
  if (const std::optional<Symbol> symbol = ParseSymbol(line)) {
    listing_.symbols[listing_.rows.size()] = {symbol->address, std::string(symbol->name)};
    source_ = {};
  } else if (std::optional<Source> source = ParseSource(line)) {
    source_ = *std::move(source);
  }
}

void ListingParser::AddRow(Row row, const Line& line) {
  const bool alike = listing_.rows.empty() || listing_.rows[0].values.size() == row.values.size();
  if (!alike || row.in_percent != (listing_.title.column == Column::kPercent))
    return damage_.SkipRecord(line, "its values do not fit the columns");
  if (row.source.file.empty()) row.source = source_;
  row.line = line.number;
  listing_.rows.push_back(std::move(row));
}

}  // namespace profconv::perf_annotate
