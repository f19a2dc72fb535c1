// Reads V8's CPU profile: a call tree, and for each sample its node and its time.
//
// clang-format off
//   file    = profile | {"profile": profile} | {"result": {"profile": profile}}
//   profile = {"nodes": [node...], "startTime": us, "endTime": us,
//              "samples": [id...], "timeDeltas": [us...]}
//           | {"head": nested, "startTime": s, "endTime": s,
//              "samples": [id...], "timestamps": [us...]}
//   node    = {"id": id, "callFrame": {frame}, "hitCount": n, "children": [id...] | "parent": id}
//   nested  = {"id": id, frame, "hitCount": n, "children": [nested...]}
//   frame   = "functionName": text, "url": text, "lineNumber": n, "columnNumber": n
//
//   {"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
//              {"id": 2, "callFrame": {"functionName": "main", "url": "a.js", "lineNumber": 0}}],
//    "startTime": 1000, "endTime": 3000, "samples": [2, 2], "timeDeltas": [10, 990]}
// clang-format on
//
// The wrapped forms are the inspector's reply to Profiler.stop. The profile with `head` is the
// older layout, which the v8-profiler packages still write.

#include <utility>

#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/common/json/stream.h"
#include "converters/common/v8/call_frame.h"
#include "converters/common/v8/cpu_profile.h"
#include "converters/plugin/format.h"

namespace profconv::cpuprofile {
namespace {

class FileReader {
 public:
  FileReader(Input& input, const ReadContext& context)
      : stream_(input, context.memory, context.threads),
        builder_(context.NewBuilder()),
        profile_(builder_, context.memory) {}

  absl::StatusOr<Profile> Read() && {
    builder_.AddSampleType("samples", "count");
    RETURN_IF_ERROR(ReadObject(/*wrappers=*/0));
    RETURN_IF_ERROR(stream_.ExpectEnd());
    if (!has_nodes_) return InputError("the JSON is no cpuprofile: it has no nodes");
    RETURN_IF_ERROR(SetStartAndEnd());
    RETURN_IF_ERROR(std::move(profile_).Finish(/*labels=*/0));
    const int last_type = builder_.profile().type_count() - 1;
    builder_.metadata().set_default_sample_type(builder_.sample_type(last_type).name());
    return std::move(builder_).Finish();
  }

 private:
  absl::Status ReadObject(int wrappers) {
    return stream_.ForEachMember([&](absl::string_view key) {
      const bool wraps = v8::IsWrapper(key, wrappers);
      return wraps && stream_.At('{') ? ReadObject(wrappers + 1) : ReadMember(key);
    });
  }

  absl::Status ReadMember(absl::string_view key) {
    if (key == "startTime") return stream_.Take(start_);
    if (key == "endTime") return stream_.Take(end_);
    if (key == "samples") return ReadArray(key, &v8::CpuProfile::AddSample);
    if (key == "timeDeltas" && !std::exchange(has_times_, true))
      return ReadArray(key, &v8::CpuProfile::AddTimeDelta);
    if (key == "timestamps" && !std::exchange(has_times_, true))
      return ReadArray(key, &v8::CpuProfile::AddTimestamp);
    if (key == "nodes" && !std::exchange(has_nodes_, true))
      return ReadArray(key, &v8::CpuProfile::AddNode);
    if (key == "head" && stream_.At('{') && !std::exchange(has_nodes_, true)) {
      json::Document head;
      RETURN_IF_ERROR(stream_.Take(head, v8::kMaxTreeNesting));
      return profile_.AddTree(head.root());
    }
    return absl::OkStatus();
  }

  absl::Status ReadArray(absl::string_view key,
                         absl::Status (v8::CpuProfile::*add)(const json::Value&)) {
    return stream_.ForEachItem(key, [&](const json::Value& item) { return (profile_.*add)(item); });
  }

  absl::Status SetStartAndEnd() {
    std::optional<int64_t> end = end_.root().Nanoseconds(json::kMicrosecond);
    if (const std::optional<int64_t> first = profile_.first_timestamp()) {
      // Beside timestamps, endTime is mostly in seconds. It is then far below them.
      if (end.has_value() && *end < *first / 1000) end = end_.root().Nanoseconds(kBillion);
    } else if (profile_.has_time_deltas() && profile_.has_samples()) {
      const std::optional<int64_t> start = start_.root().Nanoseconds(json::kMicrosecond);
      if (!start.has_value() || !end.has_value())
        return InputError("startTime or endTime is missing, or is not a time");
      profile_.set_start(*start);
    }
    if (end.has_value()) profile_.set_end(*end);
    return absl::OkStatus();
  }

  json::Stream stream_;
  ProfileBuilder builder_;
  v8::CpuProfile profile_;
  json::Document start_, end_;
  bool has_nodes_ = false;
  bool has_times_ = false;
};

Match Detect(const json::Outline& outline) {
  const auto mentions = [&](absl::string_view key) { return absl::StrContains(outline.text, key); };
  // V8's heap profile has the same frames, with sizes in place of hits.
  if (mentions("\"selfSize\"")) return Match::kNo;
  const bool wrapped = outline.Has("profile") || (outline.Has("result") && mentions("\"profile\""));
  const bool has_frames = ((outline.Has("nodes") || wrapped) && mentions("\"callFrame\"")) ||
                          ((outline.Has("nodes") || outline.Has("head") || wrapped) &&
                           mentions("\"functionName\"") && mentions("\"hitCount\""));
  // In a long profile, whichever array comes first fills the outline.
  const bool has_times =
      outline.Has("timeDeltas") || (outline.Has("startTime") && outline.Has("samples") &&
                                    outline.shape == json::Outline::Shape::kOpen);
  return has_frames || has_times ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  return FileReader(input, context).Read();
}

}  // namespace
}  // namespace profconv::cpuprofile

namespace profconv {

Format CpuprofileFormat() {
  return {.name = "cpuprofile",
          .description = "V8's CPU profile, from node --cpu-prof and Chrome's DevTools",
          .input_extensions = {".cpuprofile"},
          .reader = JsonReader{cpuprofile::Detect, cpuprofile::Read}};
}

}  // namespace profconv
