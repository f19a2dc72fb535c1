#include "converters/pipeline/read_with_tool.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/engine/sections.h"
#include "converters/io/descriptor.h"
#include "converters/io/process.h"

namespace profconv {
namespace {

constexpr size_t kToolMessageBytes = 400;

// The failure, with the tool's own words and the way around it.
absl::Status ToolError(const absl::Status& failure, absl::string_view messages,
                       const Format& format) {
  const std::string words =
      absl::StrJoin(absl::StrSplit(messages.substr(0, kToolMessageBytes),
                                   absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()),
                    " ");
  return {failure.code(),
          absl::StrCat("cannot read ", format.name, ": ", failure.message(),
                       words.empty() ? "" : absl::StrCat(" (", Printable(words), ")"), "; ",
                       format.tool_reader.advice)};
}

}  // namespace

absl::StatusOr<ReadResult> ReadWithTool(Input& input, absl::string_view head, const Format& format,
                                        const ReadOptions& options) {
  const ToolReader& tool = format.tool_reader;
  if (tool.detect(head) == Match::kNo)
    return InputError(absl::StrCat("the input does not start as ", format.name, " does"));
  ASSIGN_OR_RETURN(const Format* printed, options.formats->FindReader(tool.prints));
  ASSIGN_OR_RETURN(const Descriptor file, AsRegularFile(input, head, options.path));
  const std::vector<std::string> command = tool.command(head);
  const absl::StatusOr<std::unique_ptr<Process>> started = Process::Start(command, file);
  if (!started.ok()) return ToolError(started.status(), "", format);
  Process& process = **started;

  Input text(process.Output());
  absl::StatusOr<ReadResult> reading = ReadSections(text, printed, options);
  // A tool that gave up is the cause of whatever is wrong with its output.
  if (process.drained()) {
    if (const absl::Status end = process.Wait(); !end.ok())
      return ToolError(end, process.Messages(), format);
  }
  // The user cannot see the text, so its line numbers must not pass for the input's.
  const std::string place = absl::StrCat("the output of ", command.front());
  if (!reading.ok()) return ToolError(InFile(place, reading.status()), process.Messages(), format);
  Diagnostics diagnostics;
  for (const Diagnostic& found : reading->diagnostics.all())
    diagnostics.Report(found.code, absl::StrCat("in ", place, ": ", found.Describe()));
  if (const absl::Status verdict = tool.review(process.Messages(), diagnostics); !verdict.ok())
    return ToolError(verdict, process.Messages(), format);
  reading->diagnostics = std::move(diagnostics);
  for (Section& section : reading->sections) section = {&format, 0, 0, section.status};
  return reading;
}

}  // namespace profconv
