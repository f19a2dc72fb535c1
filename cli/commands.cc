#include "cli/commands.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/console.h"
#include "cli/info.h"
#include "cli/messages.h"
#include "converters/base/status.h"
#include "converters/commands/convert.h"
#include "converters/commands/diff.h"
#include "converters/commands/naming.h"
#include "converters/commands/report_json.h"
#include "converters/common/writing/percent_limit.h"
#include "converters/common/writing/table.h"
#include "converters/common/writing/table_writer.h"

namespace profconv::cli {
namespace {

constexpr const char* kTableFormat = "top";

int ListFormats() {
  std::vector<const Format*> formats;
  int name_width = 0;
  for (const Format& format : BuiltInFormats().formats()) {
    formats.push_back(&format);
    name_width = std::max(name_width, static_cast<int>(format.name.size()));
  }
  std::sort(formats.begin(), formats.end(),
            [](const Format* a, const Format* b) { return a->name < b->name; });
  const auto print = [&](const auto&... cells) {
    absl::PrintF("%-*s  %-6s%-7s%-23s %s\n", name_width, cells...);
  };
  print("NAME", "READ", "WRITE", "EXTENSIONS", "WHAT IT IS");
  for (const Format* format : formats) {
    print(format->name, format->can_read() ? "yes" : "-", format->can_write() ? "yes" : "-",
          absl::StrJoin(format->output_extensions, " "),
          format->description + (format->alias.empty() ? "" : " (alias: " + format->alias + ")"));
  }
  absl::PrintF("\nEach may be compressed: add .gz or .zst to a name or an extension.\n");
  return std::fflush(stdout) == 0 ? 0 : kExitFailure;
}

// A table on standard output has its totals in its caption, so a summary would only repeat them.
void Summarize(const Request& request, absl::string_view inputs, const Conversion& conversion,
               const Console& console) {
  console.PrintNotes();
  if (!request.quiet && (conversion.to != kTableFormat || request.output != "-"))
    PrintSummary(inputs, request.output, conversion);
}

int RunConvert(const Request& request, const ConvertOptions& options, Console& console) {
  Diagnostics of_search;
  const absl::StatusOr<std::vector<InputFile>> inputs =
      FindInputs(request.inputs, options.read, of_search, request.output);
  if (!inputs.ok()) return Fail(inputs.status());
  const absl::StatusOr<Conversion> conversion = Convert(*inputs, {request.output}, options);
  console.EndProgress();
  if (!conversion.ok()) return Fail(conversion.status());
  const bool merged = inputs->size() > 1;
  const std::string first = InputName(inputs->front().path);
  console.Report(OutputName(request.output), of_search);
  console.Report(merged ? OutputName(request.output) : first, conversion->diagnostics);
  Summarize(request, merged ? tables::CountOf(conversion->inputs, "file") : first, *conversion,
            console);
  return 0;
}

int RunBatch(const Request& request, const ConvertOptions& options, Console& console) {
  const absl::StatusOr<BatchCounts> counts = ConvertBatch(request.inputs, request.batch, options);
  console.EndProgress();
  if (!counts.ok()) return Fail(counts.status());
  console.Report(request.batch.folder, counts->diagnostics);
  console.PrintNotes();
  const bool sections = options.read.section == ReadOptions::kEverySection;
  if (!request.quiet) PrintSummary(request.batch.folder, *counts, sections ? "section" : "file");
  return counts->failed > 0 ? kExitFailure : 0;
}

int RunDiff(const Request& request, const ConvertOptions& options, Console& console) {
  Diagnostics of_search;
  const auto find_runs = [&](const std::string& path) {
    InputList side = request.inputs;
    side.paths = {path};
    return FindInputs(side, options.read, of_search, request.output);
  };
  const absl::StatusOr<std::vector<InputFile>> before = find_runs(request.before);
  if (!before.ok()) return Fail(before.status());
  const absl::StatusOr<std::vector<InputFile>> after = find_runs(request.after);
  if (!after.ok()) return Fail(after.status());
  const absl::StatusOr<Conversion> conversion =
      Diff(*before, *after, {request.output}, request.diff, options);
  console.EndProgress();
  if (!conversion.ok()) return Fail(conversion.status());
  console.Report(OutputName(request.output), of_search);
  console.Report(OutputName(request.output), conversion->diagnostics);
  Summarize(request, absl::StrCat(InputName(request.after), " minus ", InputName(request.before)),
            *conversion, console);
  return conversion->changes && PrintRegressions(*conversion->changes) ? kExitRegression : 0;
}

int RunInfo(const Request& request, const ConvertOptions& options, Console& console) {
  Diagnostics of_search;
  const absl::StatusOr<std::vector<InputFile>> inputs =
      FindInputs(request.inputs, options.read, of_search);
  if (!inputs.ok()) return Fail(inputs.status());
  console.Report("", of_search);
  console.PrintNotes();
  int exit_status = 0;
  absl::string_view separator;
  const auto show = [&](const absl::StatusOr<Inspection>& inspection) {
    console.EndProgress();
    if (!inspection.ok()) {
      exit_status = Fail(inspection.status());
      return true;
    }
    const std::string text =
        request.json ? InfoJson(*inspection, request.top, /*on_one_line=*/inputs->size() > 1)
                     : absl::StrCat(std::exchange(separator, "\n"),
                                    InfoText(*inspection, request.top, WidthOfStandardOutput()));
    if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
      return true;
    exit_status = Fail(InFile(OutputName("-"), SystemError("write", errno)));
    return false;
  };
  const absl::Status status = Inspect(*inputs, options, show);
  return status.ok() ? exit_status : Fail(status);
}

// Whether the output is a table for the terminal, although no --to says so.
bool ImpliesTable(const Request& request) {
  const ReadOptions& read = request.options.read;
  if (request.command == Command::kTop)
    return request.output == "-" || !read.formats->ChooseOutput(request.output, "", {}).ok();
  if (request.output != "-" || !request.batch.folder.empty()) return false;
  for (const char* option :
       {tables::kTop, tables::kSort, tables::kPeek, tables::kTree, tables::kSource}) {
    if (!request.options.write_options.Text(option).empty()) return true;
  }
  return request.diff.gate.fail_above.has_value();
}

// A usage error if the command or a flag has no use with the output's format.
absl::Status CheckOutputFits(const Request& request, const ConvertOptions& options) {
  const absl::StatusOr<OutputFormat> output =
      options.read.formats->ChooseOutput(request.output, options.to, {});
  if (!output.ok()) return absl::OkStatus();  // The command reports it.
  const Format& format = *output->format;
  if (request.command == Command::kTop && format.writer->keeps.functions != Keeps::Functions::kRows)
    return UsageError(absl::StrCat("top writes a table, not ", format.name,
                                   "; name a .txt, .csv or .md file, or leave out `top`"));
  const auto takes = [](const Format& some, const std::string& name) {
    return absl::c_any_of(some.options,
                          [&](const FormatOption& option) { return option.name == name; });
  };
  for (const auto& given : options.write_options.given) {
    if (takes(format, given.first) || given.first == kPercentLimit) continue;
    std::vector<std::string> others;
    for (const Format& other : options.read.formats->formats()) {
      if (takes(other, given.first)) others.push_back(other.name);
    }
    return UsageError(absl::StrCat("--", given.first, " has no use for ", format.name,
                                   "; it is for ", absl::StrJoin(others, ", ")));
  }
  return absl::OkStatus();
}

// The settings that follow from the command, and from where its output goes.
void FillInDefaults(const Request& request, ConvertOptions& options) {
  if (request.command == Command::kCollapse) {
    options.transforms.collapse = request.collapse;
    options.to = "folded";
  }
  if (options.to.empty() && ImpliesTable(request)) options.to = kTableFormat;
  if (options.to == kTableFormat && request.output == "-" && request.batch.folder.empty()) {
    options.write_options.given.try_emplace(tables::kWidth, absl::StrCat(WidthOfStandardOutput()));
  }
}

}  // namespace

int Run(const Request& request) {
  if (request.command == Command::kFormats) return ListFormats();
  Console console(request.quiet     ? Verbosity::kErrors
                  : request.verbose ? Verbosity::kEveryNote
                                    : Verbosity::kUsual,
                  request.batch.report == "-" && isatty(STDOUT_FILENO) != 0);
  ConvertOptions options = request.options;
  options.observer = &console;
  if (const absl::Status status = request.filters.ParseInto(options.transforms); !status.ok())
    return Fail(status);
  if (const absl::Status status = OfferSymbols(request.offers, options); !status.ok())
    return Fail(status);
  FillInDefaults(request, options);
  if (const absl::Status status = CheckOutputFits(request, options); !status.ok())
    return Fail(status);
  if (request.command == Command::kDiff) return RunDiff(request, options, console);
  if (request.command == Command::kInfo) return RunInfo(request, options, console);
  return request.batch.folder.empty() ? RunConvert(request, options, console)
                                      : RunBatch(request, options, console);
}

}  // namespace profconv::cli
