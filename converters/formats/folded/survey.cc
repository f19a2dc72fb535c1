#include "converters/formats/folded/survey.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/common/lines/stray_lines.h"
#include "converters/formats/folded/grammar.h"
#include "converters/text/words.h"

namespace profconv::folded {
namespace {

// In a run of lines that end in numbers, each line is asked about. Only the first gets a full
// survey.
constexpr size_t kShortSurveyLines = 3;

// Statements such as `i=0;i<n;i+= 2`, commands and tables with semicolons end in numbers too.
bool LooksLikeCodeOrData(absl::string_view line, absl::string_view stack) {
  const auto holds = [&](absl::string_view part) { return absl::StrContains(stack, part); };
  absl::string_view weight = LastWord(line);
  if (absl::ConsumePrefix(&weight, "0") && IsDigits(weight)) return true;
  // A long number may be the address of a frame that has no name.
  const absl::string_view leaf = TrimLeft(stack.substr(stack.rfind(';') + 1));
  return (IsDigits(leaf) && leaf.size() < 5) ||
         absl::StrContains("=,+-*/%<|&:{#\"", stack.back()) || holds(" = ") || holds("; ") ||
         holds("\\;") || holds("';'") || holds(" {};") || holds("&amp;") || holds("&nbsp;") ||
         absl::StrContains(stack, '\0');
}

bool HasCallsSoon(LineReader& lines) {
  for (size_t ahead = 1; ahead < kShortSurveyLines; ++ahead) {
    if (HasCalls(lines.Text(ahead))) return true;
  }
  return false;
}

// Whether the first row is a plain word with a fraction, before stacks that have whole weights.
bool IsPrologue(LineReader& lines, const Row& first) {
  if (!IsPlainWord(first.stack) || first.weights[0].billionths == 0) return false;
  for (size_t ahead = 1; ahead < kSurveyLines; ++ahead) {
    const std::optional<Row> row = ParseRow(lines.Text(ahead), 1);
    if (!row.has_value()) break;
    if (HasCalls(row->stack)) return row->weights[0].billionths == 0 && row->stack < first.stack;
  }
  return false;
}

// Whether another stack with this root follows after a few lines of other text.
bool ResumesSoon(LineReader& lines, absl::string_view root) {
  return FindResumption(
             lines, 1,
             [&](absl::string_view line) {
               if (absl::StartsWith(TrimLeft(line), root) && ParseRow(line, 1).has_value())
                 return LineRole::kResumes;
               return IsBoundary(line) ? LineRole::kEnds : LineRole::kStray;
             })
      .has_value();
}

Match DetectAtCalls(LineReader& lines, const Row& first, const Gap& gap) {
  const Survey survey = Survey::Of(lines);
  const bool alone =
      survey.reaches_end && ((gap.at_start && gap.other_lines == 0) || gap.ends_at_boundary);
  // A name may end like an operator, but not on most lines.
  if (survey.with_calls > 1)
    return survey.like_code * 2 > survey.with_calls ? Match::kPossible : Match::kLikely;
  if (survey.like_code > 0) return Match::kPossible;
  // One line among other text must be unmistakable: three frames or more, all like functions.
  const bool unmistakable = first.stack.find_first_of(" \t={}\"'$") == first.stack.npos &&
                            std::count(first.stack.begin(), first.stack.end(), ';') > 1;
  const absl::string_view root = first.stack.substr(0, first.stack.find(';') + 1);
  return alone || unmistakable || (root.size() > 1 && ResumesSoon(lines, root)) ? Match::kLikely
                                                                                : Match::kPossible;
}

}  // namespace

bool IsStack(absl::string_view stack) { return HasCalls(stack) || IsSymbolLike(stack); }

bool StartsAlike(absl::string_view name, absl::string_view stack) {
  const absl::string_view root = stack.substr(0, stack.find(';'));
  return root != stack && !root.empty() &&
         (root == name || (FirstWord(root) == FirstWord(name) && IsDigit(root.back())));
}

Survey Survey::Of(LineReader& lines, size_t max_lines) {
  Survey survey;
  absl::string_view first;
  absl::string_view last_root;
  for (size_t ahead = 0; ahead < max_lines && lines.Peek(ahead) != nullptr; ++ahead) {
    const absl::string_view line = lines.Text(ahead);
    if (line.empty()) continue;
    const std::optional<Row> row = ParseRow(line, 1);
    if (!row.has_value()) {
      if (IsBoundary(line)) break;
      survey.reaches_end = false;
      if (HasCalls(line)) continue;  // A damaged row.
      break;
    }
    const std::optional<Row> pair = ParseRow(line, 2);
    const bool has_pair = pair.has_value() && IsStack(pair->stack);
    const bool has_calls = HasCalls(row->stack);
    if (survey.rows++ == 0) first = row->stack;
    survey.with_calls += has_calls ? 1 : 0;
    // Stacks share their roots. Statements do not, and commands that do have flags.
    const absl::string_view root = row->stack.substr(0, row->stack.find(';'));
    const bool shares_root = std::exchange(last_root, root) == root &&
                             !absl::StrContains(root, '=') && !absl::StrContains(root, " -");
    survey.like_code += has_calls && !shares_root && LooksLikeCodeOrData(line, row->stack) ? 1 : 0;
    survey.with_two_weights += has_pair ? 1 : 0;
    survey.prose += has_pair || IsStack(row->stack) ? 0 : 1;
    survey.first_is_root |= !first.empty() && StartsAlike(first, row->stack);
  }
  return survey;
}

int CountWeights(LineReader& lines) {
  const Survey survey = Survey::Of(lines);
  if (survey.with_two_weights == 0 || survey.with_two_weights != survey.rows - survey.prose)
    return 1;
  // Every row ends in two numbers. The first of them may still be the end of a name: "stage 1 40".
  absl::flat_hash_set<absl::string_view> stacks;
  absl::flat_hash_set<absl::string_view> whole_stacks;
  bool all_set_apart = true;
  for (size_t ahead = 0; ahead < kSurveyLines && std::ssize(stacks) < survey.with_two_weights;
       ++ahead) {
    const std::optional<Row> pair = ParseRow(lines.Text(ahead), 2);
    const std::optional<Row> row = ParseRow(lines.Text(ahead), 1);
    if (!pair.has_value() || !row.has_value()) continue;
    // A comparison lists each stack once.
    if (!stacks.insert(pair->stack).second && !whole_stacks.contains(row->stack)) return 1;
    whole_stacks.insert(row->stack);
    // As profconv writes such a name, with more room before the weight than inside the name.
    all_set_apart &= row->padded && !pair->padded;
  }
  return all_set_apart ? 1 : 2;
}

bool LeadsToStackInOrder(LineReader& lines) {
  absl::string_view previous;
  for (size_t ahead = 0; ahead < kSurveyLines; ++ahead) {
    const std::optional<Row> row = ParseRow(lines.Text(ahead), 1);
    if (!row.has_value() || row->stack <= previous) return false;
    if (HasCalls(row->stack)) return true;
    if (!MayBeThread(row->stack)) return false;
    previous = row->stack;
  }
  return false;
}

bool MayBeThread(absl::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  const auto holds = [&](absl::string_view word) { return absl::StrContains(lower, word); };
  return !name.empty() && IsLetter(name[0]) && absl::c_count(name, ' ') <= 2 &&
         !absl::StrContains(":=,.#", name.back()) && !holds(": ") && !holds("total") &&
         !holds("sample") && !holds("exit") && !holds(" of ") && !holds(" for ");
}

bool StartsEpilogue(LineReader& lines, absl::string_view root, std::optional<int64_t> whole_sum) {
  const Row first = *ParseRow(lines.Text(), 1);
  bool sorted = true;
  size_t ahead = 0;
  for (std::optional<Row> row = first; row.has_value(); row = ParseRow(lines.Text(++ahead), 1)) {
    if (!IsPlainWord(row->stack) || ahead == kSurveyLines) return false;
    sorted &= root <= row->stack;
    root = row->stack;
  }
  if (!whole_sum.has_value()) return !sorted && first.stack == "real";
  const bool is_total = (absl::EqualsIgnoreCase(first.stack, "total") ||
                         absl::EqualsIgnoreCase(first.stack, "sum")) &&
                        first.weights[0].whole == *whole_sum;
  return is_total || (first.weights[0].billionths != 0 && !sorted) ||
         (first.stack == "real" && !sorted);
}

Match Detect(LineReader& lines, const Gap& gap) {
  const absl::string_view line = lines.Text();
  const std::optional<Row> first = ParseRow(line, 1);
  if (!first.has_value()) {
    const bool is_row =
        EndsInTooLargeWeight(line) && HasCalls(FirstWord(line)) && !IsBoundary(line);
    return is_row && gap.at_start && gap.other_lines == 0 ? Match::kLikely : Match::kNo;
  }
  if (HasCalls(first->stack)) return DetectAtCalls(lines, *first, gap);

  const bool follows_row =
      gap.last_number == lines.Peek()->number - 1 && !gap.last.empty() && IsDigit(gap.last.back());
  // A log may have a number at the end of every line. Only a stack with calls can make it a
  // profile.
  if (follows_row && !HasCallsSoon(lines))
    return MayBeRow(lines.Text(1)) || IsSymbolLike(first->stack) ? Match::kPossible : Match::kNo;
  const Survey survey = Survey::Of(lines, follows_row ? kShortSurveyLines : kSurveyLines);
  const std::optional<Row> pair = ParseRow(line, 2);
  const bool named = IsSymbolLike(first->stack) || (pair.has_value() && IsSymbolLike(pair->stack) &&
                                                    survey.with_two_weights == survey.rows);
  if (survey.with_calls > survey.like_code * 2 &&
      (survey.first_is_root || named || first->stack.empty() ||
       (gap.at_start && gap.other_lines == 0 && LeadsToStackInOrder(lines))))
    return IsPrologue(lines, *first) ? Match::kPossible : Match::kLikely;
  // Nothing but single frames: only a text that is nothing else is believed, and that with a
  // warning. `perf script` that is cut in its first line is a command and a number too.
  const bool whole = survey.reaches_end && gap.at_start && gap.other_lines == 0 &&
                     gap.comments.empty() && (survey.rows > 1 || gap.empty()) &&
                     !lines.Peek()->unterminated;
  if (named && whole && survey.prose * 10 < survey.rows) return Match::kLikely;
  // A sentence that ends in a number is not worth the advice to use --from.
  return named || survey.rows > 1 || whole ? Match::kPossible : Match::kNo;
}

}  // namespace profconv::folded
