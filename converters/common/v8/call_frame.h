// The frames and nested trees of V8's CPU and heap profiles.

#pragma once

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "converters/base/limits.h"
#include "converters/common/json/document.h"
#include "converters/model/builder.h"

namespace profconv::v8 {

// In a nested tree, each frame is an object inside an array.
inline constexpr size_t kMaxTreeNesting = 2 * kMaxStackFrames + kMaxJsonNesting;

// Whether a member may hold the profile, as in the inspector's {"result": {"profile": ...}}.
// `depth` is the number of such members around it.
inline bool IsWrapper(absl::string_view key, int depth) {
  return depth < 2 && (key == "profile" || key == "result");
}

// The frame of a node, which is in its `callFrame` or, in older files, in the node itself. It is 0
// for "(root)", which is no function. The error is worded for json::Value::ForEach().
absl::StatusOr<LocationId> InternFrameOf(const json::Value& node, ProfileBuilder& builder);

// Visits `head` and all nodes nested in `children` below it, callers first. `visit` gets the number
// that it returned for the node's parent, or nothing for `head`.
absl::Status WalkTree(const json::Value& head,
                      absl::FunctionRef<absl::StatusOr<int64_t>(const json::Value& node,
                                                                std::optional<int64_t> parent)>
                          visit);

}  // namespace profconv::v8
