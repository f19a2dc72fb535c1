// The sample types of valgrind's files, whose first event is the one that their viewers show.

#pragma once

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "converters/model/builder.h"

namespace profconv {

// Calls `add_type` for each event, and returns the types that it gave. The first event goes last,
// as the default.
inline std::vector<int> AddEventTypes(size_t events, ProfileBuilder& builder,
                                      absl::FunctionRef<int(size_t event)> add_type) {
  std::vector<int> types(events);
  for (size_t i = 1; i <= events; ++i) types[i % events] = add_type(i % events);
  // A name that two events share would pick the other one. With no name, the last is the default.
  const Profile& profile = builder.profile();
  if (profile.FindType(profile.type_name(types[0])) == types[0])
    builder.metadata().set_default_sample_type(profile.type(types[0]).name());
  return types;
}

}  // namespace profconv
