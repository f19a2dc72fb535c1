#include "converters/formats/perf_data/through_perf.h"

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "converters/base/escape.h"
#include "converters/base/status.h"
#include "converters/text/words.h"

namespace profconv::perf_data {
namespace {

// As many as the largest copy of a stack can hold.
constexpr size_t kMaxPerfFrames = 8192;
constexpr size_t kQuotedMessageBytes = 400;
// The user cannot see perf's text, so its line numbers must not pass for the input's.
constexpr absl::string_view kPlace = "the output of perf";

std::vector<std::string> ScriptCommand(bool is_stream, const ReadContext& context) {
  // perf takes "-" for a stream, and any name for a file in which it can seek. Without --force it
  // refuses another user's file, though not a copy of that file. Unless asked, it leaves out a
  // tracepoint's period, and frames past 127.
  std::vector<std::string> command = {"perf",
                                      "script",
                                      "-i",
                                      is_stream ? "-" : "/dev/stdin",
                                      "--force",
                                      "--header",
                                      "--show-lost-events",
                                      "--ns",
                                      absl::StrCat("--max-stack=", kMaxPerfFrames)};
  const bool plain = context.options.IsOn("no-debug-info");
  const bool lines = context.detail.sources && !plain;
  command.insert(command.end(), {"-F", lines ? "+pid,+period,+srcline" : "+pid,+period"});
  if (lines) command.emplace_back("--full-source-path");
  if (plain) command.emplace_back("--no-inline");
  for (const char* name : {"symfs", "kallsyms", "buildid-dir"}) {
    const std::string value(context.options.Text(name));
    const bool is_global = absl::string_view(name) == "buildid-dir";
    if (value.empty()) continue;
    command.insert(is_global ? command.begin() + 1 : command.end(),
                   {absl::StrCat("--", name), value});
  }
  return command;
}

// The failure, with perf's own words and the way around it.
absl::Status PerfError(const absl::Status& failure, absl::string_view messages) {
  const std::string words =
      absl::StrJoin(absl::StrSplit(messages.substr(0, kQuotedMessageBytes),
                                   absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()),
                    " ");
  return {failure.code(),
          absl::StrCat("cannot read perf-data: ", failure.message(),
                       words.empty() ? "" : absl::StrCat(" (", Printable(words), ")"),
                       "; run `perf script --header -i FILE > perf.txt` where it was recorded, and "
                       "convert perf.txt")};
}

// Judges what perf wrote to standard error before it ended with success.
absl::Status ReviewMessages(absl::string_view messages, Diagnostics& diagnostics) {
  if (absl::StrContains(messages, "unexpected end of event stream"))
    return PerfError(InputError("the recording is cut short"), messages);
  while (!messages.empty()) {
    const absl::string_view line = TakeLine(messages);
    if (line.empty() || line == "Warning:") continue;
    const bool lost = absl::StrContains(line, " lost ");
    diagnostics.Report(lost ? Code::kLostSamples : Code::kLeftOut, "perf says", 0, line);
  }
  return absl::OkStatus();
}

}  // namespace

bool HasPerf(const RegularFile& file, const Host& host) {
  return host.Start({"perf", "--version"}, file).ok();
}

absl::StatusOr<Profile> ReadThroughPerf(const RegularFile& file, bool is_stream,
                                        const ReadContext& context) {
  const absl::StatusOr<std::unique_ptr<Process>> started =
      context.host.Start(ScriptCommand(is_stream, context), file);
  if (!started.ok()) return PerfError(started.status(), "");
  Process& perf = **started;

  Input text(perf.Output());
  Diagnostics of_text;
  absl::StatusOr<Profile> profile = context.engine->ReadAs("perf-script", text, of_text);
  // If perf gave up, that is the cause of whatever is wrong with its output.
  if (perf.drained()) {
    if (const absl::Status end = perf.Wait(); !end.ok()) return PerfError(end, perf.Messages());
  }
  if (!profile.ok()) return PerfError(InFile(kPlace, profile.status()), perf.Messages());
  for (const Diagnostic& found : of_text.all())
    context.diagnostics.Report(found.code, absl::StrCat("in ", kPlace, ": ", found.Describe()));
  RETURN_IF_ERROR(ReviewMessages(perf.Messages(), context.diagnostics));
  return profile;
}

}  // namespace profconv::perf_data
