// The profile inside a report: a profconv.ir.Profile, packed with gzip and spelled in base64.
// profile.js reads it too.
//
// It has one location for each function. Stacks are in the order of a flame graph, and samples in
// that of time. So that it packs well, a stack has the distance to its parent, and a sample the
// time since the one before.
#pragma once

#include "converters/base/memory_budget.h"
#include "converters/io/output.h"
#include "converters/model/name_tree.h"

namespace profconv::html {

inline constexpr absl::string_view kBeforePayload =
    R"(<script id="profile" type="application/gzip">)";

// The page's numbers for functions are their indexes in `tree`, plus 1.
absl::Status PackProfile(const Profile& profile, const NameTree& tree, Output& out);
absl::StatusOr<Profile> UnpackProfile(absl::string_view base64, MemoryBudget& memory);

}  // namespace profconv::html
