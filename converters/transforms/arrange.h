// Transforms that change the shape of stacks and keep every sample.

#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "converters/base/memory_budget.h"
#include "converters/model/profile.h"

namespace profconv {

// Turns each stack upside down, so that a tree of the stacks shows who calls each leaf.
absl::Status Reverse(Profile& profile, MemoryBudget& memory);

// Puts a root frame under each stack for each of these labels that its sample has, the first
// outermost. The frame is the command's name for comm, and "key=value" for any other.
absl::Status GroupBy(absl::Span<const std::string> keys, Profile& profile, MemoryBudget& memory);

// How many samples have a label with this key.
size_t CountLabelled(absl::string_view key, const Profile& profile);

}  // namespace profconv
