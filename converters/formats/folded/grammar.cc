#include "converters/formats/folded/grammar.h"

#include "absl/strings/match.h"
#include "converters/text/words.h"

namespace profconv::folded {

std::optional<Row> ParseRow(absl::string_view line, int weights) {
  if (line.empty() || !IsDigit(line.back())) return std::nullopt;
  Row row;
  for (int i = weights - 1; i >= 0; --i) {
    const std::optional<Decimal> weight = ParseDecimal(TakeLastWord(line));
    if (!weight.has_value()) return std::nullopt;
    row.weights[i] = *weight;
  }
  row.stack = Trim(line);
  // An empty stack still has the blank before its weight.
  if (line.empty() || absl::StartsWith(row.stack, "# ")) return std::nullopt;
  return row;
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
