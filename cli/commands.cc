#include "cli/commands.h"

#include <cstdio>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/messages.h"
#include "converters/pipeline/format_table.h"

namespace profconv::cli {
namespace {

int ListFormats() {
  const auto print = [](const auto&... cells) { absl::PrintF("%-15s%-6s%-7s%-21s%s\n", cells...); };
  print("NAME", "READ", "WRITE", "EXTENSIONS", "WHAT IT IS");
  for (const Format& format : FormatTable::BuiltIn().formats()) {
    print(format.name, format.can_read() ? "yes" : "-", format.can_write() ? "yes" : "-",
          absl::StrJoin(format.extensions, " "),
          format.description + (format.alias.empty() ? "" : " (alias: " + format.alias + ")"));
  }
  absl::PrintF("\nEach may be compressed: add .gz or .zst to a name or an extension.\n");
  return std::fflush(stdout) == 0 ? 0 : kExitFailure;
}

int ConvertOne(const Request& request) {
  const absl::StatusOr<Conversion> conversion =
      Convert(request.input, request.output, request.options);
  if (!conversion.ok()) return Fail(conversion.status());
  if (!request.quiet) {
    PrintDiagnostics(request.input, conversion->diagnostics);
    PrintSummary(request.input, request.output, *conversion);
  }
  return 0;
}

}  // namespace

int Run(const Request& request) {
  return request.command == Command::kFormats ? ListFormats() : ConvertOne(request);
}

}  // namespace profconv::cli
