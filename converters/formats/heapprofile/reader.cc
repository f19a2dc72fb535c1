// Reads V8's sampling heap profile, from node --heap-prof and DevTools' "Allocation sampling".
//
// clang-format off
//   file = profile | {"profile": profile} | {"result": {"profile": profile}}
//   profile = {"head": node, "samples": [...]}
//   node = {"callFrame": {"functionName": text, ...}, "selfSize": bytes, "children": [node...]}
//
//   {"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "children": [
//     {"callFrame": {"functionName": "main", "url": "a.js"}, "selfSize": 524304, "children": []}]}}
// clang-format on
//
// V8 has scaled selfSize from its samples to the whole heap. `samples` lists the same memory again.

#include <utility>

#include "absl/strings/match.h"
#include "converters/base/status.h"
#include "converters/common/json/stream.h"
#include "converters/common/v8/call_frame.h"
#include "converters/plugin/format.h"

namespace profconv::heapprofile {
namespace {

absl::Status FindHead(json::Stream& stream, int wrappers, json::Document& head) {
  return stream.ForEachMember([&](absl::string_view key) {
    if (v8::IsWrapper(key, wrappers) && stream.At('{')) return FindHead(stream, wrappers + 1, head);
    return key == "head" ? stream.Take(head, v8::kMaxTreeNesting) : absl::OkStatus();
  });
}

Match Detect(const json::Outline& outline) {
  const bool has_tree = outline.Has("head") || outline.Has("profile") || outline.Has("result");
  const bool has_nodes = absl::StrContains(outline.text, "\"selfSize\"") &&
                         absl::StrContains(outline.text, "\"functionName\"");
  return has_tree && has_nodes ? Match::kCertain : Match::kNo;
}

absl::StatusOr<Profile> Read(Input& input, const ReadContext& context) {
  json::Stream stream(input, context.memory, context.threads);
  json::Document head;
  RETURN_IF_ERROR(FindHead(stream, 0, head));
  RETURN_IF_ERROR(stream.ExpectEnd());
  if (!head.root().present())
    return InputError("the JSON is no heap profile of V8: it has no head");

  ProfileBuilder builder = context.NewBuilder();
  const int space = builder.AddSampleType("inuse_space", "bytes");
  builder.metadata().set_default_sample_type(builder.sample_type(space).name());
  const auto add = [&](const json::Value& node,
                       std::optional<int64_t> parent) -> absl::StatusOr<int64_t> {
    ASSIGN_OR_RETURN(const LocationId frame, v8::InternFrameOf(node, builder));
    const auto caller = static_cast<StackId>(parent.value_or(0));
    const StackId stack = frame != 0 ? builder.Push(caller, frame) : caller;
    const int64_t bytes = node["selfSize"].Integer().value_or(-1);
    if (bytes < 0) return InputError(" has no selfSize that is a number of bytes");
    if (bytes > 0) builder.Add(builder.Sample(stack), space, bytes);
    return stack;
  };
  RETURN_IF_ERROR(v8::WalkTree(head.root(), add));
  return std::move(builder).Finish();
}

}  // namespace
}  // namespace profconv::heapprofile

namespace profconv {

Format HeapprofileFormat() {
  return {.name = "heapprofile",
          .description = "V8's sampling heap profile, from node --heap-prof and Chrome's DevTools",
          .input_extensions = {".heapprofile"},
          .reader = JsonReader{heapprofile::Detect, heapprofile::Read}};
}

}  // namespace profconv
