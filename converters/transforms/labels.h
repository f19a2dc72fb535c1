// Adds labels to all samples of a profile, and removes them.

#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "converters/model/profile.h"

namespace profconv {

inline constexpr absl::string_view kHostLabel = "host";

// Where an input lies: the names, not the paths, of the file and of its folder.
struct InputPlace {
  std::string file;
  std::string dir;
};

struct NewLabel {
  std::string key;
  std::string value;  // {file} and {dir} stand for the parts of the InputPlace.
};

// Gives every sample these labels, in place of any that it has with the same keys.
void SetLabels(absl::Span<const NewLabel> labels, const InputPlace& place, Profile& profile);

// If the source's header names its host, as `perf script --header` does, and no sample has the
// label `host`, gives all samples that label.
void AddHostLabel(Profile& profile);

void RemoveLabels(absl::Span<const std::string> keys, Profile& profile);

}  // namespace profconv
