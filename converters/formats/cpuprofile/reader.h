// Reads V8's CPU profile: a call tree, and for each sample its node and the microseconds since the
// sample before.
//
//   file    = profile | {"profile": profile}
//   profile = {"nodes": [node...], "startTime": t, "endTime": t,
//              "samples": [id...], "timeDeltas": [t...]}
//   node    = {"id": id, "callFrame": frame, "hitCount": n, "children": [id...] | "parent": id}
//   frame   = {"functionName": text, "url": text, "lineNumber": n, "columnNumber": n}
//
//   {"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
//              {"id": 2, "callFrame": {"functionName": "main", "url": "a.js", "lineNumber": 0}}],
//    "startTime": 1000, "endTime": 3000, "samples": [2, 2], "timeDeltas": [10, 990]}
//
// The second form of file is the reply to Profiler.stop. Hit counts are used only where there is
// no list of samples.

#pragma once

#include "converters/plugin/format.h"

namespace profconv::cpuprofile {

Match Detect(const json::Outline& outline);
absl::StatusOr<Profile> Read(Input& input, const ReadContext& context);

}  // namespace profconv::cpuprofile
