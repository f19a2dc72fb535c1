// One of the profiles in speedscope's JSON, sampled or evented, as a sequence of weighted stacks.

#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "converters/common/json/document.h"
#include "converters/model/builder.h"

namespace profconv::speedscope {

struct Timeline {
  struct Span {
    StackId stack = 0;
    __int128_t billionths = 0;  // Of the unit. Never negative.
  };

  std::vector<Span> spans;
  bool rounded = false;  // A number had more than nine decimals.
};

// `frames` has the location of each shared frame. Errors are worded for json::Value::ForEach().
absl::StatusOr<Timeline> ReadTimeline(const json::Value& profile,
                                      absl::Span<const LocationId> frames, ProfileBuilder& builder);

}  // namespace profconv::speedscope
