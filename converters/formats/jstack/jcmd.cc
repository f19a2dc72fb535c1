// clang-format off
// Reads the dumps of `jcmd PID Thread.dump_to_file`, which are the only ones that have virtual threads.
//
//   #22 "fetch" virtual WAITING 2026-01-02T10:00:00Z      the state, the time and "at" since JDK 25
//       at java.base/java.lang.VirtualThread.park(VirtualThread.java:738)
//
//   {"threadDump": {"threadContainers": [{"threads": [{"tid": "22", "name": "fetch", "stack": [...]}]}]}}
// clang-format on

#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "converters/base/status.h"
#include "converters/common/json/stream.h"
#include "converters/common/stacks/stack_dump.h"
#include "converters/common/stacks/thread_dump.h"
#include "converters/formats/jstack/frame.h"
#include "converters/plugin/format.h"
#include "converters/text/words.h"

namespace profconv::jcmd {
namespace {

std::optional<DumpedThread> ParseHeading(absl::string_view line) {
  const absl::string_view number = FirstWord(line);
  const size_t close = line.rfind('"');
  if (!TakeShape(line, "#* \"") || close <= number.size() + 1) return std::nullopt;
  absl::string_view rest = line.substr(line.rfind('"') + 1);
  absl::ConsumePrefix(&rest, " virtual");
  return DumpedThread{std::string(line.substr(0, line.rfind('"'))), std::string(number.substr(1)),
                      std::string(FirstWord(rest))};
}

std::optional<DumpedFrame> ParseFrame(absl::string_view line) {
  absl::ConsumePrefix(&line, "at ");
  const std::optional<Frame> frame =
      absl::StrContains(FirstWord(line), '(') ? jstack::ParseMethod(line) : std::nullopt;
  return frame.has_value() ? std::optional(DumpedFrame{*frame}) : std::nullopt;
}

bool IsLock(absl::string_view line) { return absl::StartsWith(line, "- "); }

bool MayStart(absl::string_view line) { return TakeShape(line, "#* \""); }

Match DetectJson(const json::Outline& outline) {
  return outline.Has("threadDump") ? Match::kCertain : Match::kNo;
}

absl::Status AddThread(const json::Value& thread, StackDump& dump) {
  for (const json::Value& line : thread["stack"].Items()) {
    const absl::string_view text = line.String().value_or(kUnknown);
    dump.AddFrame(jstack::ParseMethod(text).value_or(Frame{.name = text}));
  }
  if (!dump.has_frames()) return absl::OkStatus();
  return dump.Keep(0,
                   dump.builder().InternTextLabels({{kCommLabel, thread["name"].Text()},
                                                    {kTidLabel, thread["tid"].Text()},
                                                    {kThreadStateLabel, thread["state"].Text()}}));
}

absl::StatusOr<Profile> ReadJson(Input& input, const ReadContext& context) {
  StackDump dump(context, ir::SampleType::THREADS);
  json::Stream stream(input, context.memory, context.threads);
  const auto in_member = [&](absl::string_view wanted, absl::FunctionRef<absl::Status()> read) {
    return stream.ForEachMember(
        [&](absl::string_view key) { return key == wanted ? read() : absl::OkStatus(); });
  };
  const auto read_threads = [&] {
    return stream.ForEachItem(".threads",
                              [&](const json::Value& thread) { return AddThread(thread, dump); });
  };
  const auto read_containers = [&] {
    return stream.ForEachLargeItem("threadContainers",
                                   [&] { return in_member("threads", read_threads); });
  };
  RETURN_IF_ERROR(
      in_member("threadDump", [&] { return in_member("threadContainers", read_containers); }));
  RETURN_IF_ERROR(stream.ExpectEnd());
  return std::move(dump).Finish();
}

}  // namespace
}  // namespace profconv::jcmd

namespace profconv {

Format JcmdFormat() {
  return {.name = "jcmd",
          .description = "the text of `jcmd Thread.dump_to_file`",
          .reader = ThreadDumpReader({.heading = jcmd::ParseHeading,
                                      .frame = jcmd::ParseFrame,
                                      .is_remark = jcmd::IsLock,
                                      .may_start = jcmd::MayStart,
                                      .first_bytes = "#"})};
}

Format JcmdJsonFormat() {
  return {.name = "jcmd-json",
          .description = "the JSON of `jcmd Thread.dump_to_file`",
          .reader = JsonReader{jcmd::DetectJson, jcmd::ReadJson}};
}

}  // namespace profconv
