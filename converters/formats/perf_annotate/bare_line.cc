#include "converters/formats/perf_annotate/bare_line.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/gap.h"
#include "converters/text/words.h"

namespace profconv::perf_annotate {
namespace {

constexpr size_t kPeriodWidth = 11;
// A screen of the browser.
constexpr size_t kMaxEvidenceLines = 48;
// The figures of the columns beside the values: IPC, cycles as "12(3/40)", and counts of jumps.
constexpr absl::string_view kFigures = " \t.,0123456789()/";

absl::string_view AfterFigures(absl::string_view line) {
  return line.substr(std::min(line.find_first_not_of(kFigures), line.size()));
}

// A terminal without Unicode shows the bar as "|".
bool TakeBar(absl::string_view& line) {
  absl::string_view rest = AfterFigures(line);
  if (!absl::ConsumePrefix(&rest, kBar) && !absl::ConsumePrefix(&rest, "|")) return false;
  line = rest;
  return true;
}

// Removes the arrows of jumps, and the browser's lines between the ends of a jump. Returns whether
// there was an arrow that only a jump, a call or a return has.
bool TakeArrows(absl::string_view& line) {
  bool has_arrow = false;
  for (; !line.empty(); line.remove_prefix(1)) {
    for (const absl::string_view arrow : {"↑ ", "↓ ", "→ ", "← "})
      has_arrow |= absl::StartsWith(line, arrow);
    const bool is_drawing = (line[0] & 0x80) != 0 || absl::StrContains(" \t|+-<>^", line[0]);
    if (!is_drawing && !absl::StartsWith(line, "v ")) break;
  }
  return has_arrow;
}

// "rax", "r10d", "xmm3", or "x0", "w1" and "a0" of the other architectures.
bool IsRegister(absl::string_view word) {
  if (word.size() == 3 && (word[0] == 'r' || word[0] == 'e') &&
      absl::StrContains("ax bx cx dx si di bp sp ip", word.substr(1))) {
    return true;
  }
  const size_t digit = word.find_first_of("0123456789");
  if (digit == word.npos || word.size() > digit + 3) return false;
  return digit == 1 ? absl::StrContains("adfqrstvwxz", word[0])
                    : digit == 3 && word.substr(1, 2) == "mm";
}

bool HasRegister(absl::string_view operands) {
  const bool has_comma = absl::StrContains(operands, ',');
  for (size_t at = 0; at < operands.size(); ++at) {
    const size_t start = at;
    while (at < operands.size() && absl::ascii_isalnum(operands[at])) ++at;
    const absl::string_view word = operands.substr(start, at - start);
    if (word.empty() || !IsLetter(word[0])) continue;
    if (start > 0 && operands[start - 1] == '%' && word.size() > 1) return true;
    if (IsRegister(word) && (has_comma || word == operands)) return true;
  }
  return false;
}

Instruction JudgeInstruction(absl::string_view text, bool has_arrow) {
  const absl::string_view mnemonic = TakeWord(text);
  const auto fits = [](char c) { return absl::ascii_islower(c) || IsDigit(c) || c == '.'; };
  if (mnemonic.empty() || !IsLetter(mnemonic[0]) ||
      !std::all_of(mnemonic.begin(), mnemonic.end(), fits)) {
    return Instruction::kNo;
  }
  // A table has further bars, and source code has statements.
  const absl::string_view operands = TrimLeft(text);
  if (absl::StrContains(operands, kBar) || absl::StrContains(operands, '|') ||
      absl::EndsWith(operands, ";") || absl::StartsWith(operands, "=")) {
    return Instruction::kNo;
  }
  if (has_arrow || HasRegister(operands)) return Instruction::kYes;
  const bool is_target = operands.empty() || IsHex(FirstWord(operands)) ||
                         absl::StartsWith(operands, "0x") || absl::StrContains("$#*", operands[0]);
  return is_target ? Instruction::kMaybe : Instruction::kNo;
}

// Removes the values of a line. Source code may start with a number too, but further right.
void TakeBareValues(absl::string_view& line, const BareColumns& columns, BareLine& parsed) {
  absl::string_view rest = line.substr(0, columns.values_end);
  const size_t size = rest.size();
  Row& row = parsed.row;
  TakeValues(rest, row);
  const size_t width = columns.column == Column::kSamples ? kValueWidth : kPeriodWidth;
  const bool fits = row.in_percent
                        ? columns.column.value_or(Column::kPercent) == Column::kPercent
                        : columns.column != Column::kPercent &&
                              (parsed.has_bar || IndentOf(line) < columns.indent + width);
  if (fits) {
    line.remove_prefix(size - rest.size());
  } else {
    row.values.clear();
  }
}

}  // namespace

bool HasBar(absl::string_view line) { return TakeBar(line); }

BareLine ParseBareLine(absl::string_view line, const BareColumns& columns) {
  line = WithoutScrollBar(line);
  const bool is_far_right = IndentOf(line) > columns.indent + kPeriodWidth;
  BareLine parsed{.has_bar = HasBar(line)};
  TakeBareValues(line, columns, parsed);
  TakeBar(line);
  while (!line.empty() && AfterFigures(FirstWord(line)).empty()) TakeWord(line);
  parsed.row.address = TakeAddress(line);
  const bool has_arrow = TakeArrows(line);
  parsed.instruction = JudgeInstruction(line, has_arrow);
  if (is_far_right && !parsed.has_bar && parsed.instruction == Instruction::kNo)
    parsed.row.values.clear();
  if (!parsed.row.values.empty()) SetInstruction(line, parsed.row);
  return parsed;
}

Column InferColumn(LineReader& lines, size_t ahead, size_t indent) {
  for (size_t at = ahead; at < ahead + kMaxEvidenceLines; ++at) {
    const absl::string_view text = lines.Text(at);
    const BareLine line = ParseBareLine(text, {.indent = indent});
    if (line.row.values.empty() || line.instruction == Instruction::kNo) continue;
    if (line.row.in_percent) break;
    const size_t end = IndentOf(text) + FirstWord(text).size();
    return end >= indent + kPeriodWidth ? Column::kPeriod : Column::kSamples;
  }
  return Column::kPercent;
}

Evidence FindEvidence(LineReader& lines, size_t ahead) {
  Evidence evidence;
  for (size_t at = ahead; at < ahead + kMaxEvidenceLines && lines.Peek(at) != nullptr; ++at) {
    const absl::string_view text = lines.Text(at);
    const BareLine line = ParseBareLine(text, {});
    if (line.instruction == Instruction::kNo) {
      if (text.empty() || line.has_bar || IsElision(text) || IndentOf(text) >= kValueWidth)
        continue;
      break;
    }
    evidence.instructions += line.instruction == Instruction::kYes ? 1 : 0;
    evidence.has_percentage |= !line.row.values.empty() && line.row.in_percent;
    if (evidence.has_percentage && evidence.instructions > 1) break;
  }
  return evidence;
}

}  // namespace profconv::perf_annotate
