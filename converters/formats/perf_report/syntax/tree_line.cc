#include "converters/formats/perf_report/syntax/tree_line.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/numbers.h"
#include "converters/text/words.h"

namespace profconv::perf_report {
namespace {

std::optional<Value> ParseValue(absl::string_view word) {
  if (word.empty() || !IsDigit(word[0])) return std::nullopt;
  if (const std::optional<double> percent = ParsePercent(word)) return Value{*percent, true};
  if (const std::optional<int64_t> count = ParseCount(word))
    return Value{static_cast<double>(*count)};
  return std::nullopt;
}

// "void java.util.Map.put(int, int)", or code that the JVM makes for itself.
bool IsOfJvm(absl::string_view name) {
  if (absl::EndsWith(name, " stub") || absl::EndsWith(name, " adapters")) return true;
  if (TakeWord(name) == "StubRoutines") return true;
  const absl::string_view method = FirstWord(name);
  return name.back() == ')' && absl::StrContains(method, '(') &&
         method.find('.') < method.find('(');
}

}  // namespace

std::optional<Value> TakeValue(absl::string_view& text) {
  absl::string_view rest = text;
  const std::optional<Value> value = ParseValue(TakeWord(rest));
  if (value.has_value()) text = TrimLeft(rest);
  return value;
}

TreeLine ParseGraphLine(absl::string_view line) {
  TreeLine parsed;
  size_t at = 0;
  for (; at < line.size() && (IsBlank(line[at]) || line[at] == '|'); ++at) {
    if (line[at] == '|') {
      ++parsed.bars;
      parsed.squeezed |= at + 2 < line.size() && line[at + 1] == ' ' && line[at + 2] != ' ';
    }
    parsed.column = NextColumn(parsed.column, line[at]);
  }
  absl::string_view rest = line.substr(at);
  if (rest.empty()) return parsed;
  parsed.kind = TreeLine::kFrame;
  parsed.name = rest;
  if (!absl::ConsumePrefix(&rest, "--")) return parsed;
  // A fourth dash may start the name, as in "----[View draw]". Five or more are a horizontal rule.
  const size_t name = rest.find_first_not_of('-');
  if (name == 1 || (name == 2 && !IsBlank(rest[name]))) {
    parsed.kind = TreeLine::kRoot;
    parsed.name = TrimLeft(rest.substr(1));
    return parsed;
  }
  const size_t dashes = rest.find("--");
  if (dashes != rest.npos) parsed.value = ParseValue(Trim(rest.substr(0, dashes)));
  if (!parsed.value.has_value()) return parsed;
  parsed.kind = TreeLine::kBranch;
  parsed.name = TrimLeft(rest.substr(dashes + 2));
  parsed.last = at == 0 || line[at - 1] != '|';
  if (!parsed.last) --parsed.bars;
  return parsed;
}

TreeLine ParseInteractiveLine(absl::string_view line) {
  TreeLine parsed{.kind = TreeLine::kFrame,
                  .column = static_cast<uint32_t>(IndentOf(line)),
                  .name = TrimLeft(line)};
  if (absl::StartsWith(parsed.name, "+ ") || absl::StartsWith(parsed.name, "- ")) {
    parsed.marker = parsed.name[0];
    parsed.name = TrimLeft(parsed.name.substr(2));
    parsed.column += 2;
  }
  // An address of 0 is printed as a bare number.
  if (FirstWord(parsed.name) != parsed.name) parsed.value = TakeValue(parsed.name);
  return parsed;
}

absl::string_view WithoutScrollBar(absl::string_view line, bool& clipped) {
  clipped = false;
  // perf draws the bar with the first two. Terminals and fonts turn them into the others.
  constexpr absl::string_view kGlyphs[] = {"▒", "◆", "░", "▓", "█", "│", "♦"};
  while (!line.empty() && static_cast<unsigned char>(line.back()) >= 0x80) {
    const auto take = [&](absl::string_view glyph) { return absl::ConsumeSuffix(&line, glyph); };
    if (std::none_of(std::begin(kGlyphs), std::end(kGlyphs), take)) break;
    clipped = !line.empty() && !IsBlank(line.back());
    line = TrimRight(line);
  }
  return line;
}

absl::string_view WithoutStrayCharacter(absl::string_view line) {
  constexpr size_t kNarrowestWindow = 60;
  if (line.size() < kNarrowestWindow) return line;
  const absl::string_view before = line.substr(0, line.size() - 1);
  return absl::EndsWith(TrimLeft(before), "   ") ? TrimRight(before) : line;
}

bool IsEllipsis(absl::string_view line) {
  constexpr size_t kLongestEllipsis = 24;
  // Most lines of a tree are told by their end, without a walk through their indentation.
  if (line.empty() || line.back() == '|' || IsDigit(line.back()) ||
      (IsLetter(line.back()) && !absl::StrContains("pct", static_cast<char>(line.back() | 0x20))))
    return false;
  line = TrimLeft(line);
  if (line.size() > kLongestEllipsis || line.empty() || IsLetter(line[0]) || IsDigit(line[0]))
    return false;
  if (absl::StartsWith(line, "---") && IsLetter(line.back())) return false;  // A root called "cut".
  const size_t start = std::min(line.find_first_not_of(".[]<>() -"), line.size());
  const std::string word =
      absl::AsciiStrToLower(line.substr(start, line.find_last_not_of(".[]<>() -") + 1 - start));
  if (word.empty()) return absl::StrContains(line, "..");
  return word == "snip" || word == "etc" || word == "cut" || word == "…";
}

absl::string_view WithoutBranchCounts(absl::string_view name) {
  constexpr absl::string_view kCounts[] = {
      " (calltrace)", " (cycles:", " (predicted:", " (abort:", " (iter:", " (avg_cycles:"};
  const size_t open = absl::EndsWith(name, ")") ? name.rfind(" (") : name.npos;
  const auto starts = [&](absl::string_view count) {
    return absl::StartsWith(name.substr(open), count);
  };
  return open != name.npos && std::any_of(std::begin(kCounts), std::end(kCounts), starts)
             ? name.substr(0, open)
             : name;
}

bool HasSource(absl::string_view name) {
  if (name.empty() || (name.back() != ']' && !IsDigit(name.back()))) return false;
  absl::string_view word = TakeLastWord(name);
  const bool bracketed = absl::ConsumeSuffix(&word, "]");
  const size_t mark = word.find_last_of(bracketed ? "[" : ":+");
  return !name.empty() && mark != word.npos &&
         (bracketed ? IsHex : IsDigits)(word.substr(mark + 1));
}

bool IsFrameLike(absl::string_view name) {
  name = WithoutBranchCounts(name);
  if (name.empty() || absl::StrContains("#`$-=|/", name[0]) ||
      absl::StrContains(".,:;?!", name.back()))
    return false;
  if (!absl::StrContains(Trim(name), ' ')) return true;
  const absl::string_view first = FirstWord(name);
  return absl::StrContains(name, "::") || absl::EndsWith(name, "(inlined)") || IsOfJvm(name) ||
         (first == "operator" && name.find(' ') == name.rfind(' ')) ||
         first.find_first_of("(<") != first.npos || (first.back() != ':' && HasSource(name));
}

}  // namespace profconv::perf_report
