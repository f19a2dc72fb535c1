#include "converters/engine/unread_formats.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "converters/base/limits.h"
#include "converters/base/status.h"

namespace profconv {
namespace {

struct UnreadFormat {
  size_t offset;
  absl::string_view magic, what, advice;
};

constexpr UnreadFormat kUnreadFormats[] = {
    {257, {"ustar\0", 6}, "a tar archive", "unpack it, and name its files or its folder"},
    {257, {"ustar  \0", 8}, "a tar archive", "unpack it, and name its files or its folder"},
    {0, "JAVA PROFILE 1.0.", "an hprof file of Java", "record with Java Flight Recorder instead"},
    {0, "\177ELF", "a program or a core file", "name the file that a profiler wrote about it"},
    {0,
     {"gmon\1\0\0\0", 8},
     "the gmon.out of gprof",
     "pipe the output of `gprof PROGRAM gmon.out` into profconv"},
    // The names of the logger session and of the file follow the fixed part of the header.
    {384,
     {"N\0T\0 \0K\0e\0r\0n\0e\0l\0", 18},
     "a trace of Event Tracing for Windows",
     "export it as speedscope's JSON with PerfView"},
};

// A Perfetto trace is nothing but packets: protobuf fields with the number 1. pprof starts so too,
// but has been ruled out.
bool IsPerfettoTrace(absl::string_view head) {
  constexpr int kPacketsAsProof = 4;
  const absl::string_view all = head;
  for (int packets = 0; packets < kPacketsAsProof; ++packets) {
    if (!absl::StartsWith(head, "\n")) return false;
    size_t size = 0;
    size_t at = 1;
    for (bool more = true; more && at < std::min<size_t>(head.size(), 5); ++at) {
      size |= static_cast<size_t>(head[at] & 0x7f) << (7 * (at - 1));
      more = (head[at] & 0x80) != 0;
    }
    if (size == 0 || at + size > head.size()) return false;
    head.remove_prefix(at + size);
  }
  return absl::StrContains(all.substr(0, all.size() - head.size()), '\x08');
}

absl::Status UnreadError(absl::string_view what, absl::string_view advice) {
  return NoSamplesError(0, absl::StrCat("this is ", what, ", which is not read; ", advice));
}

}  // namespace

absl::Status RefuseKnownBinary(absl::string_view head) {
  for (const auto& [offset, magic, what, advice] : kUnreadFormats) {
    if (offset < head.size() && absl::StartsWith(head.substr(offset), magic))
      return UnreadError(what, advice);
  }
  if (!IsPerfettoTrace(head)) return absl::OkStatus();
  return UnreadError("a trace in Perfetto's protobuf",
                     "convert it with Perfetto's traceconv first");
}

absl::Status RefuseJson(const json::Outline& outline, bool is_whole_input) {
  using Shape = json::Outline::Shape;
  if (outline.Has("snapshot") && absl::StrContains(outline.text, "\"node_fields\""))
    return UnreadError("a heap snapshot of V8", "`node --heap-prof` records stacks of allocations");
  if (outline.shape == Shape::kTooDeep)
    return InputError(absl::StrCat("the JSON is nested more than ", kMaxJsonNesting, " deep"));
  // What is still open on its first line may be a long line of a log.
  const bool is_open = outline.shape == Shape::kOpen && absl::StrContains(outline.text, '\n');
  if (is_open && is_whole_input) return InputError("the JSON is cut short");
  if (!is_open && outline.shape != Shape::kWhole) return absl::OkStatus();
  return NoSamplesError(
      0, "no profile found: this is JSON in no format that `profconv formats` lists");
}

}  // namespace profconv
