#include "converters/commands/batch_report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "converters/base/escape.h"

namespace profconv {

std::string ReportLine(const Outcome& outcome) {
  const std::string start = absl::StrCat(R"({"input":)", JsonString(outcome.input));
  if (!outcome.status.ok()) {
    return absl::StrCat(start, R"(,"status":"failed","error":)",
                        JsonString(outcome.status.message()), "}\n");
  }
  const std::string output = absl::StrCat(R"(,"output":)", JsonString(outcome.output));
  if (outcome.up_to_date) return absl::StrCat(start, R"(,"status":"up-to-date")", output, "}\n");
  const Conversion& conversion = outcome.conversion;
  const auto total_json = [](std::string* json, const Total& total) {
    absl::StrAppend(json, R"({"name":)", JsonString(total.type), R"(,"unit":)",
                    JsonString(total.unit), R"(,"total":)", total.value, "}");
  };
  return absl::StrCat(start, R"(,"status":"converted")", output, R"(,"format":)",
                      JsonString(conversion.from), R"(,"sample_types":[)",
                      absl::StrJoin(conversion.totals, ",", total_json), R"(],"diagnostics":)",
                      DiagnosticsJson(conversion.diagnostics), "}\n");
}

std::string DiagnosticsJson(const Diagnostics& diagnostics) {
  const auto entry_json = [](std::string* json, const Diagnostic& diagnostic) {
    absl::StrAppend(json, R"({"code":")", NameOf(diagnostic.code), R"(","level":")",
                    SeverityOf(diagnostic.code) == Severity::kNote ? "note" : "warning",
                    R"(","count":)", diagnostic.count, R"(,"line":)",
                    diagnostic.line > 0 ? absl::StrCat(diagnostic.line) : "null", R"(,"message":)",
                    JsonString(diagnostic.Describe()), "}");
  };
  return absl::StrCat("[", absl::StrJoin(diagnostics.all(), ",", entry_json), "]");
}

}  // namespace profconv
