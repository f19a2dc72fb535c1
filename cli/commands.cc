#include "cli/commands.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/console.h"
#include "cli/info.h"
#include "cli/messages.h"
#include "converters/base/status.h"
#include "converters/commands/convert.h"
#include "converters/commands/diff.h"
#include "converters/commands/report_json.h"

namespace profconv::cli {
namespace {

int ListFormats() {
  const auto print = [](const auto&... cells) { absl::PrintF("%-15s%-6s%-7s%-21s%s\n", cells...); };
  print("NAME", "READ", "WRITE", "EXTENSIONS", "WHAT IT IS");
  for (const Format& format : BuiltInFormats().formats()) {
    print(format.name, format.can_read() ? "yes" : "-", format.can_write() ? "yes" : "-",
          absl::StrJoin(format.output_extensions, " "),
          format.description + (format.alias.empty() ? "" : " (alias: " + format.alias + ")"));
  }
  absl::PrintF("\nEach may be compressed: add .gz or .zst to a name or an extension.\n");
  return std::fflush(stdout) == 0 ? 0 : kExitFailure;
}

int RunConvert(const Request& request, const ConvertOptions& options, Console& console) {
  const absl::StatusOr<std::vector<InputFile>> inputs =
      FindInputs(request.inputs, {request.output}, options.read);
  if (!inputs.ok()) return Fail(inputs.status());
  const absl::StatusOr<Conversion> conversion = Convert(*inputs, {request.output}, options);
  console.EndProgress();
  if (!conversion.ok()) return Fail(conversion.status());
  if (request.quiet) return 0;
  const bool merged = inputs->size() > 1;
  const std::string first = InputName(inputs->front().path);
  PrintDiagnostics(merged ? OutputName(request.output) : first, conversion->diagnostics);
  PrintSummary(merged ? CountOfFiles(conversion->inputs) : first, request.output, *conversion);
  return 0;
}

int RunBatch(const Request& request, const ConvertOptions& options, Console& console) {
  const absl::StatusOr<BatchCounts> counts = ConvertBatch(request.inputs, request.batch, options);
  console.EndProgress();
  if (!counts.ok()) return Fail(counts.status());
  if (!request.quiet) PrintSummary(request.batch.folder, *counts);
  return counts->failed > 0 ? kExitFailure : 0;
}

int RunDiff(const Request& request, const ConvertOptions& options, Console& console) {
  const absl::StatusOr<Conversion> conversion =
      Diff(OneInput(request.before, options.read), OneInput(request.after, options.read),
           {request.output}, request.diff, options);
  console.EndProgress();
  if (!conversion.ok()) return Fail(conversion.status());
  if (request.quiet) return 0;
  PrintDiagnostics(OutputName(request.output), conversion->diagnostics);
  PrintSummary(absl::StrCat(InputName(request.after), " minus ", InputName(request.before)),
               request.output, *conversion);
  return 0;
}

int RunInfo(const Request& request, const ConvertOptions& options, Console& console) {
  const absl::StatusOr<Inspection> inspection =
      Inspect(OneInput(request.input, options.read), options, request.top);
  console.EndProgress();
  if (!inspection.ok()) return Fail(inspection.status());
  const std::string text = request.json ? InfoJson(*inspection) : InfoText(*inspection);
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
    return 0;
  return Fail(InFile(OutputName("-"), SystemError("write", errno)));
}

}  // namespace

int Run(const Request& request) {
  if (request.command == Command::kFormats) return ListFormats();
  Console console(request.quiet, request.batch.report == "-" && isatty(STDOUT_FILENO) != 0);
  ConvertOptions options = request.options;
  options.observer = &console;
  if (const absl::Status status = request.filters.ParseInto(options.transforms); !status.ok())
    return Fail(status);
  if (request.command == Command::kDiff) return RunDiff(request, options, console);
  if (request.command == Command::kInfo) return RunInfo(request, options, console);
  if (request.command == Command::kCollapse) {
    options.transforms.collapse = request.collapse;
    options.to = "folded";
  }
  return request.batch.folder.empty() ? RunConvert(request, options, console)
                                      : RunBatch(request, options, console);
}

}  // namespace profconv::cli
