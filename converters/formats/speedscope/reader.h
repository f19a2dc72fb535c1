// Reads speedscope's JSON. Stacks are indices into one table of frames, root first.
//
// clang-format off
//   file    = {"$schema": url, "shared": {"frames": [frame...]}, "profiles": [profile...],
//              "name": text, "exporter": text, "activeProfileIndex": n}
//   frame   = {"name": text, "file": text, "line": n, "col": n}
//   profile = {"type": "sampled", "name": text, "unit": unit,
//              "samples": [[index...]...], "weights": [number...]}
//           | {"type": "evented", "name": text, "unit": unit,
//              "events": [{"type": "O" | "C", "at": number, "frame": index}...]}
//
//   {"shared": {"frames": [{"name": "main"}, {"name": "work"}]},
//    "profiles": [{"type": "sampled", "name": "app", "unit": "milliseconds",
//                  "samples": [[0, 1], [0]], "weights": [1.5, 2]}]}
// clang-format on

#pragma once

#include "converters/plugin/format.h"

namespace profconv::speedscope {

Match Detect(const json::Outline& outline);
absl::StatusOr<Profile> Read(Input& input, const ReadContext& context);

}  // namespace profconv::speedscope
