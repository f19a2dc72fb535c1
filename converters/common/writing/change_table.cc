#include "converters/common/writing/change_table.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "converters/base/escape.h"
#include "converters/model/units.h"

namespace profconv::tables {
namespace {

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

size_t CountVerdicts(const Changes& changes, Verdict verdict) {
  return std::count_if(changes.functions.begin(), changes.functions.end(),
                       [&](const Change& change) { return change.verdict == verdict; });
}

// The first sentence: what a reader of a pull request's comment wants to know.
std::string Finding(const Changes& changes) {
  const bool knows_noise = changes.noise_from != Changes::NoiseFrom::kNothing;
  if (changes.gate.fail_above.has_value()) {
    const size_t failed = CountVerdicts(changes, Verdict::kRegression);
    return absl::StrCat(
        failed > 0 ? "Failed: " + CountOf(failed, "function") : "Passed: no function",
        " grew by more than ", *changes.gate.fail_above, "%",
        knows_noise ? " and by more than its noise." : ".");
  }
  if (!knows_noise) return "The input does not tell its noise, so no change is judged.";
  const size_t grown = CountVerdicts(changes, Verdict::kGrown);
  const size_t shrunk = CountVerdicts(changes, Verdict::kShrunk);
  if (grown + shrunk == 0) return "No function changed by more than its noise.";
  return absl::StrCat(CountOf(grown, "function"), " grew and ", shrunk,
                      " shrank by more than the noise.");
}

std::string Method(const Changes& changes) {
  std::string text = "Self weights";
  if (changes.noise_from == Changes::NoiseFrom::kRuns) {
    absl::StrAppend(&text, ", as means of ", CountOf(changes.runs_before, "run"), " before and ",
                    changes.runs_after, " after. Noise is from the spread between runs");
  } else if (changes.noise_from == Changes::NoiseFrom::kSampleCounts) {
    absl::StrAppend(&text, " of one run a side. Noise is from the counts of samples");
  }
  return text + ".";
}

}  // namespace

Tables TabulateChanges(const Changes& changes, size_t count) {
  Table table{.caption = {Finding(changes),
                          absl::StrCat("Total of ", Printable(changes.type_name.substr(0, 64)),
                                       ": ", DescribeChange(changes.total, changes), ".")},
              .columns = {"before", "after", "change", "noise", "verdict"}};
  const size_t all = changes.functions.size();
  const size_t rows = std::min(all, std::max(count, CountVerdicts(changes, Verdict::kRegression)));
  const size_t judged = all - CountVerdicts(changes, Verdict::kTooSmall);
  for (size_t i = 0; i < std::min(rows, judged); ++i) {
    const Change& change = changes.functions[i];
    table.rows.push_back({{HumanAmount(change.before, changes.unit),
                           HumanAmount(change.after, changes.unit), RelativeChange(change),
                           RelativeNoise(change, changes), std::string(WordFor(change.verdict))},
                          "",
                          Printable(change.name)});
  }
  if (judged > rows) table.notes.push_back(NoteOnRowsLeftOut(judged - rows));
  if (all > judged) {
    table.notes.push_back(absl::StrCat("Not judged: ", CountOf(all - judged, "function"), " below ",
                                       changes.gate.min_share, "% of the total."));
  }
  if (const Change& hidden = changes.not_shown; hidden.before != 0 || hidden.after != 0) {
    table.notes.push_back(absl::StrCat(hidden.name, ": ", HumanAmount(hidden.before, changes.unit),
                                       " → ", HumanAmount(hidden.after, changes.unit), "."));
  }
  table.notes.push_back(Method(changes));
  return {std::move(table)};
}

std::string DescribeChange(const Change& change, const Changes& changes) {
  return absl::StrCat(HumanAmount(change.before, changes.unit), " → ",
                      HumanAmount(change.after, changes.unit), " (", RelativeChange(change),
                      ", noise ", RelativeNoise(change, changes), ")");
}

absl::string_view WordFor(Verdict verdict) {
  if (verdict == Verdict::kRegression) return "regression";
  if (verdict == Verdict::kGrown) return "grew";
  return verdict == Verdict::kShrunk ? "shrank" : "";
}

}  // namespace profconv::tables
