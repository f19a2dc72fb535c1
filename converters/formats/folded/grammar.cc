#include "converters/formats/folded/grammar.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/text/gap.h"
#include "converters/text/words.h"

namespace profconv::folded {

namespace {

// Comments and commands have semicolons too: "$ cd build;make -j 4".
bool IsCommentOrCommand(absl::string_view stack) {
  if (absl::StartsWith(stack, "#") && !HasCalls(stack)) return true;
  if (absl::StartsWith(stack, "//") && stack.size() > 2 && IsBlank(stack[2])) return true;
  if (stack.empty() || (!absl::StartsWith(stack, "# ") && !IsBoundary(stack))) return false;
  const auto holds = [&](absl::string_view part) { return absl::StrContains(stack, part); };
  return !HasCalls(stack) || holds(" -") || holds("|") || holds(" > ") || holds(" ./") ||
         holds("; ") || holds("```");
}

}  // namespace

std::optional<Row> ParseRow(absl::string_view line, int weights) {
  if (!MayBeRow(line)) return std::nullopt;
  Row row;
  bool ends_in_point = false;
  for (int i = weights - 1; i >= 0; --i) {
    absl::string_view word = TakeLastWord(line);
    ends_in_point |= absl::ConsumeSuffix(&word, ".");  // flamegraph.pl accepts "6.".
    const std::optional<Decimal> weight = ParseDecimal(word);
    if (!weight.has_value()) return std::nullopt;
    row.weights[i] = *weight;
  }
  row.stack = Trim(line);
  row.padded = !row.stack.empty() && line.end() - row.stack.end() > 1;
  // An empty stack still has the blank before its weight.
  if (line.empty() || IsCommentOrCommand(row.stack)) return std::nullopt;
  // A sentence ends so too.
  if (ends_in_point && !HasCalls(row.stack) && !IsSymbolLike(row.stack)) return std::nullopt;
  return row;
}

bool EndsInTooLargeWeight(absl::string_view line) {
  return IsDigits(LastWord(line)) && !ParseCount(LastWord(line));
}

bool IsPlainWord(absl::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), IsLetter);
}

bool HasCalls(absl::string_view stack) {
  for (size_t at = stack.find(';'); at != stack.npos; at = stack.find(';', at + 1)) {
    if (at + 1 < stack.size() && !IsBlank(stack[at + 1])) return true;
  }
  return false;
}

bool IsSymbolLike(absl::string_view name) {
  if (name.empty() || absl::StrContains(":=,.#", name.back())) return false;
  const auto is_wordy = [](char c) { return IsLetter(c) || static_cast<unsigned char>(c) >= 0x80; };
  if (std::none_of(name.begin(), name.end(), is_wordy)) return false;
  if (name.find_first_of(" \t") == name.npos) return true;
  return absl::StrContains(")]>;", name.back()) || absl::StrContains(name, "::") ||
         absl::EndsWith(name, ") const") || absl::StrContains(name, " - /");
}

}  // namespace profconv::folded
