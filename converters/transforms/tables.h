// Small changes to a finished profile, for transforms that need not build a new one.

#pragma once

#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "converters/model/profile.h"
#include "converters/model/samples.h"

namespace profconv {

// Adds a string to the table, without looking for an equal one.
inline StringId AppendString(absl::string_view text, Profile& profile) {
  if (text.empty()) return 0;
  profile.mutable_data().add_strings(text.data(), text.size());
  return profile.string_count() - 1;
}

// Removes the sample types whose names pass `unwanted`, but never the default type.
inline void DropTypes(absl::FunctionRef<bool(absl::string_view name)> unwanted, Profile& profile) {
  std::vector<int> kept;
  const int main_type = profile.default_type();
  for (int type = 0; type < profile.type_count(); ++type) {
    if (type == main_type || !unwanted(profile.type_name(type))) kept.push_back(type);
  }
  if (std::ssize(kept) < profile.type_count()) KeepTypes(kept, profile);
}

}  // namespace profconv
