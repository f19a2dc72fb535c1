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

std::string DiagnosticLine(absl::string_view file, const Diagnostic& diagnostic) {
  return absl::StrCat(Printable(file),
                      diagnostic.line > 0 ? absl::StrCat(":", diagnostic.line) : "",
                      SeverityOf(diagnostic.code) == Severity::kNote ? ": note: " : ": warning: ",
                      diagnostic.Describe(), " [", NameOf(diagnostic.code), "]");
}

void PrintDiagnostics(absl::string_view file, const Diagnostics& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics.all()) Say(DiagnosticLine(file, diagnostic));
}

void PrintSummary(absl::string_view inputs, const std::string& output,
                  const Conversion& conversion) {
  std::string text = absl::StrCat(Printable(inputs), " (", conversion.from, ") -> ",
                                  Printable(OutputName(output)), " (", conversion.to, "):");
  const std::vector<Total>& totals = conversion.totals;
  const size_t first = totals.size() - std::min(totals.size(), kTotalsNamed);
  for (size_t i = first; i < totals.size(); ++i)
    absl::StrAppend(&text, i > first ? ", " : " ", Describe(totals[i]));
  if (first > 0) absl::StrAppend(&text, ", and ", first, " more");
  Say(text);
}

void PrintSummary(const std::string& folder, const BatchCounts& counts) {
  std::string text =
      absl::StrCat(CountOfFiles(counts.converted + counts.up_to_date + counts.failed), " -> ",
                   Printable(folder), " (", counts.to, "): ", counts.converted, " converted");
  if (counts.up_to_date > 0) absl::StrAppend(&text, ", ", counts.up_to_date, " up to date");
  if (counts.failed > 0) absl::StrAppend(&text, ", ", counts.failed, " failed");
  Say(text);
}

std::string CountOfFiles(size_t count) {
  return absl::StrCat(count, count == 1 ? " file" : " files");
}

}  // namespace profconv::cli
