#include "cli/messages.h"

#include <cstdio>

#include "absl/strings/str_cat.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"

namespace profconv::cli {
namespace {

constexpr size_t kTotalsNamed = 4;
constexpr size_t kTypeNameBytes = 64;

void Say(absl::string_view text) {
  std::fputs(absl::StrCat("profconv: ", text, "\n").c_str(), stderr);
}

std::string Describe(const Total& total) {
  const std::string type = Printable(total.type.substr(0, kTypeNameBytes));
  if (total.unit == "count") return absl::StrCat(total.value, " ", type);
  return absl::StrCat(total.value, " ", Printable(total.unit.substr(0, kTypeNameBytes)), " of ",
                      type);
}

}  // namespace

int Fail(const absl::Status& status) {
  Say(status.message());
  return IsUsageError(status) ? kExitUsage : kExitFailure;
}

void PrintDiagnostics(const std::string& input, const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    Say(absl::StrCat(Printable(InputName(input)),
                     diagnostic.line > 0 ? absl::StrCat(":", diagnostic.line) : "",
                     SeverityOf(diagnostic.code) == Severity::kNote ? ": note: " : ": warning: ",
                     diagnostic.Describe(), " [", NameOf(diagnostic.code), "]"));
  }
}

void PrintSummary(const std::string& input, const std::string& output,
                  const Conversion& conversion) {
  std::string text = absl::StrCat(Printable(InputName(input)), " (", conversion.from, ") -> ",
                                  Printable(OutputName(output)), " (", conversion.to, "):");
  const std::vector<Total>& totals = conversion.totals;
  const size_t first = totals.size() - std::min(totals.size(), kTotalsNamed);
  for (size_t i = first; i < totals.size(); ++i)
    absl::StrAppend(&text, i > first ? ", " : " ", Describe(totals[i]));
  if (first > 0) absl::StrAppend(&text, ", and ", first, " more");
  Say(text);
}

}  // namespace profconv::cli
