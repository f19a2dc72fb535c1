#include "converters/common/writing/change_table.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "converters/base/escape.h"
#include "converters/model/meaning.h"
#include "converters/model/short_name.h"
#include "converters/model/units.h"
#include "converters/report/changes.h"

namespace profconv::tables {
namespace {

constexpr size_t kRoomForName = 90;

std::string RelativeChange(const Change& change) {
  if (change.before == 0) return change.after == 0 ? "+0.0%" : "new";
  return absl::StrFormat("%+.1f%%", 100 * change.difference() / std::abs(change.before));
}

// A new function has no weight before to take a share of, so its noise is an amount.
std::string RelativeNoise(const Change& change, const Changes& changes) {
  if (!change.noise.has_value()) return "unknown";
  if (change.before == 0) return "±" + HumanAmount(*change.noise, changes.unit);
  const double percent = 100 * *change.noise / std::abs(change.before);
  return absl::StrFormat("±%.*f%%", percent < 100 ? 1 : 0, percent);
}

std::string SignedAmount(double amount, const Changes& changes) {
  return (amount > 0 ? "+" : "") + HumanAmount(amount, changes.unit);
}

// Its own code, unless most of the growth is in its callees.
bool FailsBySelf(const FunctionChange& function) {
  return function.self.verdict == Verdict::kRegression &&
         (function.total.verdict != Verdict::kRegression ||
          function.self.growth() >= function.total.growth() / 2);
}

const Change& FailingWeight(const FunctionChange& function) {
  return FailsBySelf(function) ? function.self : function.total;
}

std::string PathTo(const Changes& changes, const std::string& name) {
  constexpr size_t kCallersNamed = 6;
  const std::vector<std::string>& callers = changes.callers_of_culprit;
  std::string path = callers.size() > kCallersNamed ? "… → " : "";
  for (size_t i = callers.size() - std::min(callers.size(), kCallersNamed); i < callers.size(); ++i)
    absl::StrAppend(&path, FitName(Printable(callers[i]), kRoomForName / 2), " → ");
  return path + FitName(Printable(name), kRoomForName / 2);
}

// The first sentences: what a reader of a pull request's comment wants to know.
std::vector<std::string> Findings(const Changes& changes, Change FunctionChange::*weight) {
  const bool knows_noise = changes.noise_from != Changes::NoiseFrom::kNothing;
  if (changes.culprit.has_value()) {
    const FunctionChange& culprit = changes.functions[*changes.culprit];
    std::vector<std::string> sentences{
        absl::StrCat("Failed: ", FitName(Printable(culprit.name), kRoomForName),
                     " grew: ", DescribeRegression(culprit, changes), ".")};
    if (!changes.callers_of_culprit.empty())
      sentences.push_back(absl::StrCat("Path: ", PathTo(changes, culprit.name), "."));
    return sentences;
  }
  if (changes.gate.fail_above.has_value()) {
    return {absl::StrCat(changes.failed() ? "Failed: the whole program" : "Passed: nothing",
                         " grew by more than ", *changes.gate.fail_above, "%",
                         knows_noise ? " and by more than its noise." : ".")};
  }
  if (!knows_noise) return {"The input does not tell its noise, so no change is judged."};
  const auto count = [&](Verdict verdict) {
    return absl::c_count_if(changes.functions, [&](const FunctionChange& function) {
      return (function.*weight).verdict == verdict;
    });
  };
  if (count(Verdict::kGrown) + count(Verdict::kShrunk) == 0)
    return {"No function changed by more than its noise."};
  return {absl::StrCat(CountOf(count(Verdict::kGrown), "function"), " grew and ",
                       count(Verdict::kShrunk), " shrank by more than the noise.")};
}

std::string Method(const Changes& changes, bool by_total) {
  std::string text = by_total ? "Weights with callees" : "Self weights";
  if (changes.noise_from == Changes::NoiseFrom::kRuns) {
    absl::StrAppend(&text, ", as means of ", CountOf(changes.runs_before, "run"), " before and ",
                    changes.runs_after, " after. Noise is from the spread between runs");
  } else if (changes.noise_from == Changes::NoiseFrom::kSampleCounts) {
    absl::StrAppend(&text, " of one run a side. Noise is from the counts of samples");
  }
  return text + ".";
}

Row RowOf(const FunctionChange& function, const Change& change, const Changes& changes) {
  return {{HumanAmount(change.before, changes.unit), HumanAmount(change.after, changes.unit),
           SignedAmount(change.difference(), changes), RelativeChange(change),
           RelativeNoise(change, changes), std::string(WordFor(change.verdict))},
          "",
          Printable(function.name)};
}

}  // namespace

std::vector<const FunctionChange*> RankChanges(const Changes& changes,
                                               Change FunctionChange::*weight) {
  std::vector<const FunctionChange*> ranked;
  for (const FunctionChange& function : changes.functions) ranked.push_back(&function);
  const auto rank = [&](const FunctionChange* function) {
    return std::pair((function->*weight).verdict, -std::abs((function->*weight).difference()));
  };
  absl::c_stable_sort(ranked, [&](const auto* a, const auto* b) { return rank(a) < rank(b); });
  return ranked;
}

std::vector<const FunctionChange*> MainRegressions(const Changes& changes) {
  const FunctionChange* culprit =
      changes.culprit.has_value() ? &changes.functions[*changes.culprit] : nullptr;
  std::vector<const FunctionChange*> failing;
  for (const FunctionChange& function : changes.functions) {
    if (&function == culprit || (function.fails() && !function.only_passes_on))
      failing.push_back(&function);
  }
  const auto rank = [&](const FunctionChange* function) {
    return std::pair(function == culprit, FailingWeight(*function).growth());
  };
  absl::c_stable_sort(failing, [&](const auto* a, const auto* b) { return rank(a) > rank(b); });
  return failing;
}

Tables TabulateChanges(const Profile& comparison, bool by_total, size_t count) {
  const Changes& changes = *comparison.changes();
  const auto weight = by_total ? &FunctionChange::total : &FunctionChange::self;
  Table table{.caption = Findings(changes, weight),
              .columns = {"before", "after", "change", "change%", "noise", "verdict"}};
  table.caption.push_back(absl::StrCat("Total of ", Printable(changes.type_name.substr(0, 64)),
                                       ": ", DescribeChange(changes.whole, changes), "."));
  for (const std::string& caveat : Caveats(comparison, 1))
    table.caption.push_back(absl::StrReplaceAll(caveat, {{" of 'after'", ""}}));

  size_t left_out = 0;
  size_t too_small = 0;
  for (const FunctionChange* function : RankChanges(changes, weight)) {
    const Change& change = function->*weight;
    if (change.verdict == Verdict::kTooSmall) {
      too_small += change.before != 0 || change.after != 0 ? 1 : 0;
    } else if (table.rows.size() < count || change.verdict == Verdict::kRegression) {
      table.rows.push_back(RowOf(*function, change, changes));
    } else {
      ++left_out;
    }
  }
  if (left_out > 0) table.notes.push_back(NoteOnRowsLeftOut(left_out));
  if (too_small > 0)
    table.notes.push_back(absl::StrCat("Not judged: ", CountOf(too_small, "function"), " below ",
                                       changes.gate.min_share, "% of the total."));
  if (const Change& hidden = changes.not_shown; hidden.before != 0 || hidden.after != 0)
    table.notes.push_back(absl::StrCat(kNotShown, ": ", HumanAmount(hidden.before, changes.unit),
                                       " → ", HumanAmount(hidden.after, changes.unit), "."));
  table.notes.push_back(Method(changes, by_total));

  // The regressions that this ranking does not show.
  Table others{
      .caption = {by_total ? "Regressions by self weight:" : "Regressions with their callees:"},
      .columns = table.columns};
  for (const FunctionChange* function : MainRegressions(changes)) {
    if ((function->*weight).verdict != Verdict::kRegression)
      others.rows.push_back(RowOf(*function, by_total ? function->self : function->total, changes));
  }
  if (others.rows.empty()) return {std::move(table)};
  others.caption.insert(others.caption.begin(), table.caption.begin(), table.caption.end());
  table.caption.clear();
  return {std::move(others), std::move(table)};
}

std::string DescribeChange(const Change& change, const Changes& changes) {
  return absl::StrCat(HumanAmount(change.before, changes.unit), " → ",
                      HumanAmount(change.after, changes.unit), " (", RelativeChange(change),
                      ", noise ", RelativeNoise(change, changes), ")");
}

std::string DescribeRegression(const FunctionChange& function, const Changes& changes) {
  const Change& change = FailingWeight(function);
  return absl::StrCat(
      DescribeChange(change, changes), FailsBySelf(function) ? "" : " with its callees",
      change.moved > change.growth() / 10
          ? absl::StrCat("; ", HumanAmount(change.moved, changes.unit), " of that only moved here")
          : "");
}

absl::string_view WordFor(Verdict verdict) {
  if (verdict == Verdict::kRegression) return "regression";
  if (verdict == Verdict::kGrown) return "grew";
  if (verdict == Verdict::kMoved) return "moved";
  return verdict == Verdict::kShrunk ? "shrank" : "";
}

}  // namespace profconv::tables
