#include "cli/messages.h"

#include <algorithm>
#include <cstdio>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/common/writing/change_table.h"
#include "converters/common/writing/table.h"
#include "converters/model/short_name.h"
#include "converters/model/units.h"
#include "converters/report/changes.h"

namespace profconv::cli {
namespace {

constexpr size_t kTotalsNamed = 3;
constexpr size_t kRegressionsNamed = 10;
constexpr size_t kRoomForFunctionName = 60;

// The default type's total is the last.
std::string DescribeTotals(std::vector<Total> totals) {
  const Total main = totals.back();
  if (totals.size() == 2 && main.role == ir::SampleType::AFTER) {
    return absl::StrCat(HumanAmount(totals[0].amount, totals[0].unit), " before, ",
                        HumanAmount(main.amount, main.unit), " after");
  }
  if (main.unit == kShareUnit) return "weights in percent";
  // A Self column has the same total as its event.
  std::erase_if(totals, [&](const Total& total) {
    return total.type != main.type && total.role == ir::SampleType::SELF_COLUMN;
  });
  const size_t first = totals.size() - std::min(totals.size(), kTotalsNamed);
  std::vector<std::string> phrases;
  for (size_t i = first; i < totals.size(); ++i)
    phrases.push_back(HumanTotal(totals[i].amount, totals[i].unit, totals[i].type));
  if (first > 0) phrases.push_back(absl::StrCat("and ", first, " more"));
  return absl::StrJoin(phrases, ", ");
}

}  // namespace

void Say(absl::string_view text) {
  std::fputs(absl::StrCat("profconv: ", text, "\n").c_str(), stderr);
}

int Fail(const absl::Status& status) {
  Say(status.message());
  return IsUsageError(status) ? kExitUsage : kExitFailure;
}

std::string DiagnosticLine(absl::string_view file, const Diagnostic& diagnostic) {
  return absl::StrCat(Printable(file),
                      diagnostic.line > 0 ? absl::StrCat(":", diagnostic.line) : "",
                      SeverityOf(diagnostic.code) == Severity::kNote ? ": note: " : ": warning: ",
                      diagnostic.Describe(), " [", NameOf(diagnostic.code), "]");
}

void PrintSummary(absl::string_view inputs, const std::string& output,
                  const Conversion& conversion) {
  Say(absl::StrCat(Printable(inputs), " (", conversion.from, ") -> ", Printable(OutputName(output)),
                   " (", conversion.to, "): ", DescribeTotals(conversion.totals)));
}

void PrintSummary(const std::string& folder, const BatchCounts& counts, absl::string_view noun) {
  std::string text = absl::StrCat(
      tables::CountOf(counts.converted + counts.up_to_date + counts.failed, noun), " -> ",
      Printable(folder), " (", counts.to, "): ", counts.converted, " converted");
  if (counts.up_to_date > 0) absl::StrAppend(&text, ", ", counts.up_to_date, " up to date");
  if (counts.failed > 0) absl::StrAppend(&text, ", ", counts.failed, " failed");
  Say(text);
}

bool PrintRegressions(const Changes& changes) {
  const std::vector<const FunctionChange*> failing = tables::MainRegressions(changes);
  if (changes.whole.verdict == Verdict::kRegression)
    Say("regression in the whole program: " + tables::DescribeChange(changes.whole, changes));
  for (const FunctionChange* function : absl::MakeSpan(failing).subspan(0, kRegressionsNamed))
    Say(absl::StrCat("regression in ", FitName(Printable(function->name), kRoomForFunctionName),
                     ": ", tables::DescribeRegression(*function, changes)));
  if (failing.size() > kRegressionsNamed)
    Say("and " + tables::CountOf(failing.size() - kRegressionsNamed, "more regression"));
  return changes.failed();
}

}  // namespace profconv::cli
